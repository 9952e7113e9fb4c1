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

FoldModels::Part::Part(TrainingSet its_set, const Tuning& its_tuning, Indices ranked)
    : set(std::move(its_set)),
      chosen(&its_tuning),
      selection(set, set.smoothed(chosen->settings.fwhm_mm), *chosen, std::move(ranked)),
      fit(fit_classifiers(selection, *chosen)) {}

std::shared_ptr<const Model> FoldModels::model_of(const std::vector<Part>& parts) {
  Model model = blank_model(parts.front().set);
  for (const Part& part : parts) {
    (part.set.is_scheduled ? model.scheduled.emplace() : model.unscheduled) =
        make_decoder(part.set, part.selection, part.fit, *part.chosen);
  }
  return std::make_shared<Model>(std::move(model));
}

FoldModels::FoldModels(const LabelledRuns& data, const Split& split, const TrainingOptions& options,
                       const TrainingSet& set, const ModelTuning& chosen, Path standard)
    : data_(&data), split_(&split), options_(&options), set_(&set), standard_(std::move(standard)) {
  parts_.emplace_back(set, chosen.unscheduled);
  if (chosen.scheduled) parts_.emplace_back(set.in_study(), *chosen.scheduled);
}

FoldModels::Refit FoldModels::refit_in(const std::shared_ptr<const ModelSpace>& space,
                                       const Warp& from_training) const {
  const ModelSpace& own = *set_->space;
  const SampledFold sampled(*data_, space, *split_);
  const TrainingSet set = sampled.set(*split_, data_->labels);
  std::vector<Part> parts;
  Refit refit;
  for (const Part& part : parts_) {
    const Points selected =
        from_training(Points(own.reference.grid, pick(own.mask, part.selection.voxels)));
    parts.emplace_back(part.set.is_scheduled ? set.in_study() : set, *part.chosen,
                       nearest_voxels(selected, *space));
    refit.fits.push_back(parts.back().fit);
  }
  refit.prepared.model = model_of(parts);
  const Part& first = parts_.front();
  if (const Matrix& alphas = refit.fits.front().alphas;
      alphas.size() > 0 && alphas.size() == first.fit.alphas.size())
    refit.prepared.alpha_correlation =
        alpha_correlation(first.fit.alphas, alphas, first.selection.problem);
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
  std::vector<Part> parts = parts_;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Problem& problem = parts[i].selection.problem;
    Fit& fit = parts[i].fit = moved.fits[i];
    if (fit.alphas.cols() != std::ssize(problem.labelled()))
      throw Error(
          "move-alphas needs the same usable volumes in both spaces. Choose another strategy.");
    fit.maps = product(fit.alphas, problem.features(problem.labelled(), Eigen::all)).sparseView();
  }
  Prepared prepared = moved.prepared;
  prepared.model = model_of(parts);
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
  return {model_of(parts_)};
}

}  // namespace boldloop
