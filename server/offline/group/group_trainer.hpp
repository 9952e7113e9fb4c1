#pragma once

#include "offline/group/database.hpp"
#include "offline/training.hpp"

namespace boldloop {

/// Fits models to a database without ever holding it. Classifiers see a bounded number of means of
/// neighbouring volumes. Single volumes, one person at a time, then calibrate them.
class GroupTrainer {
 public:
  /// The database must outlive it.
  GroupTrainer(const Database& database, FixedSettings fixed);

  struct Result {
    Model model;
    ModelTuning chosen;
  };

  /// `people` must be among those included.
  [[nodiscard]] Result fit(const std::string& classifier, const Indices& people) const;
  /// On all who are included.
  [[nodiscard]] TrainedModel train(const std::string& classifier) const;

 private:
  /// One person's drift-free means, under the baseline of one of the model's fits.
  struct Means {
    SampledRun run;
    Labels labels;
  };
  struct PersonData {
    /// Without their values.
    std::vector<SampledRun> runs;
    Means unscheduled;
    /// Empty if a study would decode none of their labelled volumes.
    Means scheduled;
  };
  struct Part {
    Decoder decoder;
    Tuning chosen;
  };

  [[nodiscard]] Recipe recipe_for(bool is_scheduled) const;
  [[nodiscard]] std::vector<Matrix> values_of(int person) const;
  [[nodiscard]] Means average(const TrainingSet& set, const std::vector<Matrix>& values,
                              int per_class) const;
  [[nodiscard]] TrainingSet means_of(const Indices& people, bool is_scheduled) const;
  [[nodiscard]] TrainingSet volumes_of(const Indices& people, bool is_scheduled) const;
  [[nodiscard]] Part fit_part(const std::string& classifier, const Indices& people,
                              bool is_scheduled) const;
  void calibrate_on_volumes(const Indices& people, bool automatic, Part& part) const;

  const Database* database_;
  FixedSettings fixed_;
  /// For each person of the cohort.
  std::vector<PersonData> data_;
  v1::Provenance mask_reports_;
};

}  // namespace boldloop
