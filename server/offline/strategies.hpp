#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "offline/splits.hpp"
#include "offline/training.hpp"

namespace boldloop {

/// The four ways to bring a model and a new scan together, in the order of kStrategyNames.
enum class Strategy : std::uint8_t { move_data, move_model, move_alphas, in_template };

inline const std::array<std::string, 4> kStrategyNames{"move-data", "move-model", "move-alphas",
                                                       "template"};

/// The runs that a split trains on, in one space.
class SampledFold {
 public:
  /// Reads all runs but the ones that `skipped` hides.
  SampledFold(const LabelledRuns& data, std::shared_ptr<const ModelSpace> space,
              const Split& skipped);

  [[nodiscard]] TrainingSet set(const Split& split, const std::vector<Labels>& labels) const;

 private:
  const LabelledRuns* data_;
  std::shared_ptr<const ModelSpace> space_;
  std::vector<SampledRun> runs_;
  /// Of each run of the data in `runs_`.
  Indices places_;
};

/// One fold's models by each strategy. All share the settings and the voxels chosen in the training
/// space, so that they differ in alignment alone.
class FoldModels {
 public:
  struct Prepared {
    std::shared_ptr<const Model> model;
    /// Of the work that needs the new scan, besides aligning to it.
    double seconds = 0;
    /// For an SVM that was fitted again: of its dual coefficients with the training space's.
    std::optional<double> alpha_correlation;
  };

  /// The arguments must outlive it. `standard` is a template file, or empty for one from the head.
  FoldModels(const LabelledRuns& data, const Split& split, const TrainingOptions& options,
             const TrainingSet& set, const ModelTuning& chosen, Path standard);

  Prepared prepare(Strategy strategy);

 private:
  /// One of the model's two fits, with what it was made from.
  struct Part {
    Part(TrainingSet its_set, const Tuning& its_tuning, Indices ranked = {});

    TrainingSet set;
    const Tuning* chosen;
    Selection selection;
    Fit fit;
  };
  struct Refit {
    Prepared prepared;
    /// One for each part.
    std::vector<Fit> fits;
  };

  /// The first part is the fit for runs without a schedule.
  static std::shared_ptr<const Model> model_of(const std::vector<Part>& parts);

  [[nodiscard]] Refit refit_in(const std::shared_ptr<const ModelSpace>& space,
                               const Warp& from_training) const;
  const Refit& moved_data();
  Prepared moved_alphas();
  [[nodiscard]] Prepared in_template() const;

  const LabelledRuns* data_;
  const Split* split_;
  const TrainingOptions* options_;
  const TrainingSet* set_;
  Path standard_;
  std::vector<Part> parts_;
  std::optional<Refit> moved_data_;
};

}  // namespace boldloop
