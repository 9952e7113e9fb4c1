#include "signal/source_reader.hpp"

namespace boldloop {
namespace {

class PatternReader final : public SourceReader {
 public:
  explicit PatternReader(const ModelSpace& space) : points_(space.reference, space.mask) {}

  [[nodiscard]] const char* noun() const override { return "pattern"; }

  void place(const Placement& placement, Alignment& alignment) override {
    points_.carry_to(placement);
    alignment.retained_weight = points_.shown().mean();
  }

  Eigen::ArrayXd project(const Placement& placement) override {
    return points_.sample(placement).cast<double>();
  }

  SourceValue interpret(const Eigen::ArrayXd& projections, const Eigen::ArrayXd* /*cleaned*/,
                        double /*step_s*/) override {
    return {.pattern = projections.cast<float>()};
  }

 private:
  ModelPoints points_;
};

}  // namespace

std::unique_ptr<SourceReader> make_reader(const PatternSource& source) {
  return std::make_unique<PatternReader>(*source.space);
}

}  // namespace boldloop
