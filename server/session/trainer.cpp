#include "session/trainer.hpp"

#include <csignal>
#include <future>
#include <set>

#include <fmt/format.h>

#include "base/conflict.hpp"
#include "base/text.hpp"
#include "imaging/masks.hpp"
#include "imaging/nifti_writer.hpp"
#include "study/bids_export.hpp"

namespace boldloop {
namespace {

/// The region as `train` takes a mask from a model's space.
std::string mask_option(const ModelFile& region, const TemporaryFolder& folder,
                        const std::string& name) {
  const ModelSpace& space = *region.model->space;
  const Image mask = indicator(space.reference.grid, space.mask);
  write_file_atomically(folder / "region.model", region.bytes);
  write_nifti(folder / (name + ".nii"), {&mask, 1});
  return fmt::format("--mask={}:{}", (folder / "region.model").string(),
                     (folder / (name + ".nii")).string());
}

}  // namespace

std::vector<v1::RunIdentity> Trainer::choose_runs(const v1::TrainModelRequest& request) const {
  const std::vector<v1::KeptRun> kept = visit_->runs();
  std::vector<v1::RunIdentity> chosen;
  for (const std::uint32_t ordinal : std::set(request.runs().begin(), request.runs().end())) {
    const auto run = std::ranges::find_if(kept, [&](const v1::KeptRun& one) {
      return one.session() == session_ && one.ordinal() == ordinal;
    });
    if (run == kept.end() || run->identity().kind() == v1::Protocol::KIND_REFERENCE) {
      throw Conflict(
          "run {} cannot be trained on: it has not ended, was set aside, or has no schedule. See "
          "`session status`.",
          ordinal);
    }
    chosen.push_back(run->identity());
  }
  if (!chosen.empty()) return chosen;
  for (const v1::KeptRun& run : kept) {
    const v1::Protocol::Kind kind = run.identity().kind();
    if ((request.all_visits() || run.identity().visit() == visit_->number()) &&
        (kind == v1::Protocol::KIND_LOCALISER || (request.with_feedback() && has_signals(kind)))) {
      chosen.push_back(run.identity());
    }
  }
  if (chosen.empty())
    throw Conflict(
        "this visit has no finished localiser run. Record one, or add --all-visits or "
        "--with-feedback.");
  return chosen;
}

void Trainer::run(const std::vector<std::string>& command, const Path& log) {
  yield_to_live_work();
  ChildProcess child(command, log);
  const auto watch = [&](const ChildProcess* running) {
    const std::lock_guard lock(child_mutex_);
    child_ = running;
    if (cancelled_) child.send_signal(SIGKILL);
    return !cancelled_;
  };
  watch(&child);
  while (child.read_line()) continue;
  if (!watch(nullptr)) throw Conflict("the session closed during training.");
  if (const int code = child.wait(); code != 0) {
    const std::string said = read_file(log, 16 * kMegabyte);
    const std::size_t error = said.rfind("error: ");
    throw Conflict("training failed: {}", error == std::string::npos
                                              ? fmt::format("it ended with code {}.", code)
                                              : trimmed(said.substr(error + 7)));
  }
}

v1::SourceStatus Trainer::train(const v1::TrainModelRequest& request) {
  const std::unique_lock alone(one_at_a_time_, std::try_to_lock);
  if (!alone) throw Conflict("the session is training already. Wait for that.");
  OwnSources& sources = visit_->sources();
  const v1::Source& source = sources.find(request.model());
  if (source.is_region())
    throw Error("'{}' is a region, not a model. Give it a mask with `session use`.", source.name());

  const TemporaryFolder folder;
  std::vector<std::string> command{
      own_program(),
      "train",
      "--output",
      folder / "model",
      "--label-column=class",
      "--with-feedback",
      "--classifier=" + source.classifier(),
      fmt::format("--label-delay={}", visit_->study().file.settings.feedback().delay_s())};
  if (!source.classes().empty())
    command.push_back(fmt::format("--classes={}", fmt::join(source.classes(), ",")));
  if (!source.within().empty())
    command.push_back(
        mask_option(*sources.load(sources.find(source.within())), folder, source.within()));
  std::vector<std::string> titles;
  for (const v1::RunIdentity& run : choose_runs(request)) {
    command.push_back(bold_path(visit_->study().folder, run));
    titles.push_back(run_title(run));
  }
  // On a thread of its own, whose priority cannot be raised again.
  std::async(std::launch::async, [&] { run(command, folder / "log"); }).get();
  return sources.use(source, read_model(folder / "model"),
                     fmt::format("trained on {}", fmt::join(titles, "; ")));
}

void Trainer::cancel() {
  const std::lock_guard lock(child_mutex_);
  cancelled_ = true;
  if (child_ != nullptr) child_->send_signal(SIGKILL);
}

}  // namespace boldloop
