#include <utility>

#include "models/calibration.hpp"
#include "models/chain.hpp"
#include "signal/projector.hpp"
#include "signal/source_reader.hpp"

namespace boldloop {
namespace {

class DecoderReader final : public SourceReader {
 public:
  explicit DecoderReader(DecoderSource source)
      : source_(std::move(source)),
        projector_(*source_.model->space, source_.decoder().effective_maps(*source_.model->space)) {
  }

  [[nodiscard]] const char* noun() const override { return "model"; }

  void place(const Placement& placement, Alignment& alignment) override {
    projector_.weigh(placement, source_.decoder().has_named_maps(), alignment);
  }

  Eigen::ArrayXd project(const Placement& placement) override {
    return projector_.project(placement);
  }

  [[nodiscard]] Eigen::ArrayXd usual_spreads() const override {
    return source_.decoder().map_spreads;
  }
  [[nodiscard]] std::optional<Recipe> recipe() const override { return source_.decoder().recipe; }

  SourceValue interpret(const Eigen::ArrayXd& /*projections*/, const Eigen::ArrayXd* cleaned,
                        double step_s) override {
    if (cleaned == nullptr) return {};
    const Decoder& decoder = source_.decoder();
    const Eigen::VectorXd evidence = decoder.head.decide(*cleaned);
    if (source_.model->classes.empty())
      return {Decision{.value = evidence[0], .graded_decisions = evidence}};

    if (!filter_) filter_ = first_filter(step_s);
    Decision result{.decisions = filter_->next(evidence, step_s)};
    result.decisions.maxCoeff(&result.label);
    result.probabilities = to_probabilities(result.decisions, decoder.sharpness);
    const std::optional<double> gain = decoder.feedback_gain;
    // Filtered decisions are log-probabilities, which stop rising at 0. The evidence does not.
    result.graded_decisions = gain ? *gain * evidence : result.decisions;
    result.graded_probabilities =
        gain ? to_probabilities(result.decisions, *gain) : result.probabilities;
    return {std::move(result)};
  }

  void restart() override { filter_.reset(); }

 private:
  /// A forward filter gathers the classifier's bias, even where nothing happens. With a schedule it
  /// starts as after a long rest, or that rise would pass for success in the first blocks.
  [[nodiscard]] ForwardFilter first_filter(double step_s) const {
    const Decoder& decoder = source_.decoder();
    ForwardFilter filter(decoder.persistence_s);
    if (source_.has_schedule)
      filter.settle_on(decoder.head.decide(Eigen::VectorXd::Zero(decoder.maps.rows())), step_s);
    return filter;
  }

  DecoderSource source_;
  Projector projector_;
  std::optional<ForwardFilter> filter_;
};

}  // namespace

std::unique_ptr<SourceReader> make_reader(const DecoderSource& source) {
  return std::make_unique<DecoderReader>(source);
}

}  // namespace boldloop
