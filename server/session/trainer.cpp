#include "session/trainer.hpp"

#include <fmt/format.h>

#include "base/conflict.hpp"
#include "base/log.hpp"
#include "imaging/masks.hpp"
#include "imaging/nifti_writer.hpp"
#include "offline/maps/map_files.hpp"
#include "store/json_message.hpp"
#include "study/bids_export.hpp"
#include "study/region_file.hpp"

namespace boldloop {
namespace {

/// The region as `train` takes a mask from a model's space.
std::string mask_option(const ModelFile& region, const TemporaryFolder& folder,
                        const std::string& name) {
  const ModelSpace& space = *region.space;
  const Image mask = indicator(space.reference.grid, space.mask);
  write_file_atomically(folder / "region.model", region.bytes);
  write_nifti(folder / (name + ".nii"), {&mask, 1});
  return fmt::format("--mask={}:{}", (folder / "region.model").string(),
                     (folder / (name + ".nii")).string());
}

v1::SourceStatus made_from(const std::vector<v1::KeptRun>& runs, const std::string& origin) {
  v1::SourceStatus facts = with_origin(origin);
  for (const v1::KeptRun& run : runs) *facts.add_learned_from() = session_run(run);
  return facts;
}

}  // namespace

std::vector<v1::KeptRun> Trainer::choose_runs(const v1::TrainModelRequest& request) const {
  std::vector<v1::KeptRun> chosen;
  const auto is_recorded = [&](const v1::KeptRun& run) {
    return std::filesystem::exists(bold_path(visit_->study().folder, run.identity()));
  };
  for (const std::uint32_t ordinal : std::set(request.runs().begin(), request.runs().end())) {
    const auto run = visit_->kept(session_, ordinal);
    if (!run || run->identity().kind() == v1::Protocol::KIND_REFERENCE) {
      throw Conflict(
          "run {} cannot be trained on: it has not ended, was set aside, or has no schedule. See "
          "`session status`.",
          ordinal);
    }
    if (!is_recorded(*run))
      throw Conflict("run {} is not in the dataset, so it cannot be trained on. Scan it again.",
                     ordinal);
    chosen.push_back(*run);
  }
  if (!chosen.empty()) return chosen;
  for (const v1::KeptRun& run : visit_->runs()) {
    const v1::Protocol::Kind kind = run.identity().kind();
    if ((request.all_visits() || run.identity().visit() == visit_->number()) &&
        (kind == v1::Protocol::KIND_LOCALISER || (request.with_feedback() && has_signals(kind)))) {
      if (is_recorded(run)) {
        chosen.push_back(run);
      } else {
        log::warning({.session = session_}, "{} is not in the dataset, and is left out.",
                     run_title(run.identity()));
      }
    }
  }
  if (chosen.empty())
    throw Conflict(
        "this visit has no finished localiser run. Record one, or add --all-visits or "
        "--with-feedback.");
  return chosen;
}

std::unique_lock<std::mutex> Trainer::take_turn() {
  std::unique_lock turn(turn_, std::try_to_lock);
  if (!turn) throw Conflict("the session is training or mapping already. Wait for that.");
  return turn;
}

void Trainer::add_scores(std::vector<std::string> options, v1::SourceStatus& facts) {
  options.insert(options.begin(), {"evaluate", "--json"});
  try {
    const Json scores = Json::parse(job_.run(options));
    facts.set_validation_accuracy(scores.at("in_study"));
    facts.set_p_value(scores.at("study").at("p_value"));
    if (!scores.contains("motion_only")) return;
    facts.set_motion_accuracy(scores["motion_only"].at("balanced_accuracy"));
    facts.set_motion_p_value(scores["motion_only"].at("p_value"));
  } catch (
      const Conflict& failure) {  // Runs can be enough to train on, and too few to hold any out.
    log::warning("the model has no held-out score: {}", failure.what());
  }
}

v1::SourceStatus Trainer::train(const v1::TrainModelRequest& request) {
  const auto turn = take_turn();
  OwnSources& sources = visit_->sources();
  const v1::Source& source = sources.find(request.model());
  if (source.is_region())
    throw Error("'{}' is a region, not a model. Give it a mask with `session use`.", source.name());

  const TemporaryFolder folder;
  std::vector<std::string> options{
      "--label-column=class", "--with-feedback", "--classifier=" + source.classifier(),
      fmt::format("--label-delay={}", visit_->study().file.settings.feedback().delay_s())};
  if (!source.classes().empty())
    options.push_back(fmt::format("--classes={}", fmt::join(source.classes(), ",")));
  if (!source.within().empty())
    options.push_back(
        mask_option(*sources.load(sources.find(source.within())), folder, source.within()));
  std::vector<std::string> titles;
  const std::vector<v1::KeptRun> runs = choose_runs(request);
  for (const v1::KeptRun& run : runs) {
    options.push_back(bold_path(visit_->study().folder, run.identity()));
    titles.push_back(run_title(run.identity()));
  }
  std::vector<std::string> training{"train", "--output", folder / "model"};
  training.insert(training.end(), options.begin(), options.end());
  job_.run(training);
  v1::SourceStatus facts = made_from(runs, fmt::format("trained on {}", fmt::join(titles, "; ")));
  add_scores(options, facts);
  return sources.use(source, read_model(folder / "model"), facts);
}

v1::MapRunsResponse Trainer::map(const std::string& contrast) {
  const auto turn = take_turn();
  auto made = std::make_unique<Map>();
  made->contrast = contrast;
  std::vector<std::string> command{"map", "--json", "--contrast=" + contrast, "--output",
                                   made->folder / "map.nii"};
  made->runs = choose_runs({});
  for (const v1::KeptRun& run : made->runs) {
    command.push_back(bold_path(visit_->study().folder, run.identity()));
    if (made->reference.empty()) made->reference = command.back();
  }
  const Json summary = Json::parse(job_.run(command));
  v1::MapRunsResponse response;
  for (const Json& found : summary.at("clusters")) {
    v1::MapRunsResponse::Cluster& cluster = *response.add_clusters();
    cluster.set_voxels(found.at("voxels"));
    cluster.set_peak(found.at("peak"));
    for (const double mm : found.at("peak_mm")) cluster.add_peak_mm(mm);
  }
  response.set_picture(read_file(MapFiles(made->folder / "map.nii", 0).picture, 16 * kMegabyte));
  made->clusters = response.clusters_size();
  map_ = std::move(made);
  return response;
}

v1::SourceStatus Trainer::use_clusters(const v1::Source& region,
                                       const std::set<std::uint32_t>& clusters) {
  const auto turn = take_turn();
  if (!map_ || *clusters.begin() == 0 || *clusters.rbegin() > map_->clusters)
    throw Conflict("the session's latest map has no such cluster. Map the localiser first.");
  const Path mask = fmt::format("{}:{}", MapFiles(map_->folder / "map.nii", 0).mask.string(),
                                fmt::join(clusters, ","));
  return visit_->sources().use(
      region, make_region({mask, map_->reference}),
      made_from(map_->runs, fmt::format("cluster {} of the map {:?}", fmt::join(clusters, " and "),
                                        map_->contrast)));
}

}  // namespace boldloop
