#include "offline/strategies.hpp"

#include "base/clock.hpp"
#include "base/error.hpp"
#include "imaging/masks.hpp"
#include "imaging/registration.hpp"
#include "offline/group/group_template.hpp"

namespace boldloop {
namespace {

/// Of the unsigned coefficients, over the volumes that belong to each pair of classes.
double alpha_correlation(const Matrix& a, const Matrix& b, const Problem& problem) {
  const Labels labels = pick(problem.labels, problem.labelled());
  std::vector<float> both;
  Eigen::Index row = 0;
  for (const auto& [first, second] : class_pairs(problem.class_count)) {
    for (int i = 0; i < std::ssize(labels); ++i) {
      if (labels[i] == first || labels[i] == second)
        both.insert(both.end(), {a(row, i), b(row, i)});
    }
    ++row;
  }
  Matrix alphas = Matrix::Map(both.data(), std::ssize(both) / 2, 2).cwiseAbs();
  alphas.rowwise() -= alphas.colwise().mean().eval();
  return alphas.col(0).normalized().dot(alphas.col(1).normalized());
}

/// Their places in the mask, in the points' order and each once.
Indices nearest_voxels(const Points& points, const ModelSpace& space) {
  const Grid& grid = space.reference.grid;
  Indices places(grid.voxel_count(), -1);
  for (int i = 0; i < std::ssize(space.mask); ++i) places[space.mask[i]] = i;
  const Points indices = points.moved(grid.index_to_world.inverse());
  Indices nearest;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const Vec3 index = indices[i].array().round();
    if (!grid.contains(index)) continue;
    const auto voxel =
        static_cast<std::size_t>(index.x() + grid.size[0] * (index.y() + grid.size[1] * index.z()));
    if (places[voxel] >= 0) nearest.push_back(std::exchange(places[voxel], -1));
  }
  return nearest;
}

}  // namespace

SampledFold::SampledFold(const LabelledRuns& data, std::shared_ptr<const ModelSpace> space,
                         const Split& skipped)
    : data_(&data), space_(std::move(space)) {
  std::vector<RecordedRun> wanted;
  for (std::size_t i = 0; i < data.runs.size(); ++i) {
    places_.push_back(static_cast<int>(wanted.size()));
    if (!skipped.hides(i)) wanted.push_back(data.runs[i]);
  }
  runs_ = sample_runs(wanted, space_);
}

TrainingSet SampledFold::set(const Split& split, const std::vector<Labels>& labels) const {
  TrainingSet result{.space = space_, .classes = data_->classes};
  for (std::size_t i = 0; i < data_->runs.size(); ++i) {
    if (split.hides(i)) continue;
    result.runs.push_back(training_run(*data_, i, runs_[places_[i]]));
    result.runs.back().labels = split.training(labels[i], i);
  }
  return result;
}

FoldModels::FoldModels(const LabelledRuns& data, const Split& split, const TrainingOptions& options,
                       const TrainingSet& set, const Tuning& chosen, Path standard)
    : data_(&data),
      split_(&split),
      options_(&options),
      set_(&set),
      chosen_(&chosen),
      standard_(std::move(standard)),
      selection_(set, set.smoothed(chosen.settings.fwhm_mm), chosen),
      fit_(fit_classifiers(selection_, chosen)) {}

FoldModels::Refit FoldModels::refit_in(const std::shared_ptr<const ModelSpace>& space,
                                       const Warp& from_training) const {
  const ModelSpace& own = *set_->space;
  const Points selected =
      from_training(Points(own.reference.grid, pick(own.mask, selection_.voxels)));
  const SampledFold sampled(*data_, space, *split_);
  const TrainingSet set = sampled.set(*split_, data_->labels);
  const Selection selection(set, set.smoothed(chosen_->settings.fwhm_mm), *chosen_,
                            nearest_voxels(selected, *space));
  Refit refit{.fit = fit_classifiers(selection, *chosen_)};
  refit.prepared.model = std::make_shared<Model>(make_model(set, selection, refit.fit, *chosen_));
  if (fit_.alphas.size() > 0 && refit.fit.alphas.size() == fit_.alphas.size()) {
    refit.prepared.alpha_correlation =
        alpha_correlation(fit_.alphas, refit.fit.alphas, selection_.problem);
  }
  return refit;
}

const FoldModels::Refit& FoldModels::moved_data() {
  if (moved_data_) return *moved_data_;
  const auto start = Clock::now();
  const auto space = make_space(data_->runs, split_->runs.front(), *options_).space;
  const Warp move(register_rigid(set_->space->reference, space->reference).fixed_to_moving);
  Refit& refit = moved_data_.emplace(refit_in(space, move));
  refit.prepared.seconds = seconds_since(start);
  return refit;
}

FoldModels::Prepared FoldModels::moved_alphas() {
  const Refit& moved = moved_data();
  if (!moved.prepared.alpha_correlation) throw Error("move-alphas needs --classifier svm.");
  const Problem& problem = selection_.problem;
  Fit fit = moved.fit;
  fit.maps = product(fit.alphas, problem.features(problem.labelled(), Eigen::all)).sparseView();
  Prepared prepared = moved.prepared;
  prepared.model = std::make_shared<Model>(make_model(*set_, selection_, fit, *chosen_));
  return prepared;
}

FoldModels::Prepared FoldModels::in_template() const {
  const ModelSpace& own = *set_->space;
  const Person person{.scan = own.reference};
  ModelSpace space = build_template({{"", person}}, {.file = standard_}).space;
  const auto [adaptation, failure] = adapt(space, person);
  if (!failure.empty()) throw Error("the head does not fit the template: {}.", failure);
  space.mask =
      carry_region(indicator(own.reference.grid, own.mask), space.reference.grid, adaptation->warp);
  ModelSpace adapted = space;
  adapted.adaptation = adaptation;
  Prepared prepared =
      refit_in(std::make_shared<ModelSpace>(adapted), adaptation->warp.inverse(own.reference.grid))
          .prepared;
  prepared.model = std::make_shared<Model>(prepared.model->in(space));
  return prepared;
}

FoldModels::Prepared FoldModels::prepare(Strategy strategy) {
  if (strategy == Strategy::move_data) return moved_data().prepared;
  if (strategy == Strategy::move_alphas) return moved_alphas();
  if (strategy == Strategy::in_template) return in_template();
  return {std::make_shared<Model>(make_model(*set_, selection_, fit_, *chosen_))};
}

}  // namespace boldloop
