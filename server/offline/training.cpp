#include "offline/training.hpp"

#include <algorithm>
#include <numeric>

#include "base/clock.hpp"
#include "base/version.hpp"
#include "models/svm.hpp"

namespace boldloop {
namespace {

v1::Provenance describe(const LabelledRuns& data, const TrainingSet& set,
                        const Validation& chosen) {
  v1::Provenance provenance;
  provenance.set_software_version(software_version());
  provenance.set_created_unix_s(unix_now_ns() / std::nano::den);
  provenance.set_classifier("svm");
  for (std::size_t i = 0; i < data.runs.size(); ++i) {
    v1::TrainingRun& run = *provenance.add_runs();
    run.set_file_name(data.runs[i].name);
    run.set_hash(set.runs[i].sampled->hash);
    run.set_volumes(data.runs[i].volume_count);
    run.set_repetition_time_s(data.runs[i].info.repetition_time_s);
  }
  provenance.set_label_delay_s(data.delay_s);
  const Design design = set.design();
  for (int label = 0; label < design.class_count; ++label) {
    provenance.add_class_volumes(std::ranges::count(design.labels, label));
  }
  (*provenance.mutable_settings())["cost"] = chosen.settings.cost;
  provenance.set_validation(chosen.fold_unit);
  provenance.set_validation_accuracy(chosen.balanced_accuracy);
  return provenance;
}

}  // namespace

Model fit_model(const TrainingSet& set, const std::vector<Matrix>& smoothed,
                const Validation& chosen) {
  const Design design = set.design();
  const Folds everything{.of_sample = Indices(design.labels.size(), 0)};
  const Features features(set, smoothed, chosen.settings.drift_s);
  const Anova sums = features.sums(everything.of_sample).front();
  Model model{.space = set.space,
              .smoothing_fwhm_mm = chosen.settings.fwhm_mm,
              .selected = sums.best_features(chosen.settings.voxels),
              .drift_time_constant_s = chosen.settings.drift_s,
              .classes = set.classes};
  const Eigen::ArrayXf scales =
      sums.standard_deviations()(model.selected) / taper(std::ssize(model.selected));
  const Matrix columns = features.columns(model.selected, scales);
  const PairwiseSvm svm = fit_svm(gram_matrix(columns), design.labels, everything.held_out(0),
                                  design.class_count, chosen.settings.cost);

  Indices order(model.selected.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int rank) { return model.selected[rank]; });
  model.selected = pick(model.selected, order);
  model.voxel_scales = scales(order);
  const Matrix maps = svm.coefficients.transpose() * columns;
  model.maps = maps(Eigen::all, order);
  model.map_spreads =
      (maps * columns.transpose()).cast<double>().array().square().rowwise().mean().sqrt();
  model.head = {design.class_count, svm.biases, chosen.calibration.sharpness};
  return model;
}

TrainedModel train(const LabelledRuns& data, const TrainingOptions& options) {
  TrainingSet set{.space = make_space(data.runs.front(), options.mask_file),
                  .classes = data.classes};
  const std::vector<SampledRun> sampled = sample_runs(data.runs, set.space);
  for (std::size_t i = 0; i < sampled.size(); ++i) {
    set.runs.push_back({&sampled[i], data.labels[i], data.runs[i].info.repetition_time_s});
  }
  const Validation chosen = tune(set, options.fixed);
  return {fit_model(set, set.smoothed(chosen.settings.fwhm_mm), chosen),
          describe(data, set, chosen)};
}

}  // namespace boldloop
