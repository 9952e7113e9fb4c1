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
    Tuning chosen;
  };

  /// `people` must be among those included.
  [[nodiscard]] Result fit(const std::string& classifier, const Indices& people) const;
  /// On all who are included.
  [[nodiscard]] TrainedModel train(const std::string& classifier) const;

 private:
  struct PersonData {
    /// Without their values.
    std::vector<SampledRun> runs;
    SampledRun means;
    Labels mean_labels;
  };

  [[nodiscard]] std::vector<Matrix> values_of(int person) const;
  [[nodiscard]] TrainingSet means_of(const Indices& people) const;
  [[nodiscard]] TrainingSet volumes_of(const Indices& people) const;
  void calibrate_on_volumes(const Indices& people, bool automatic, Result& result) const;

  const Database* database_;
  FixedSettings fixed_;
  /// For each person of the cohort.
  std::vector<PersonData> data_;
  v1::Provenance mask_reports_;
};

}  // namespace boldloop
