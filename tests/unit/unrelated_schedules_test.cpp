#include <map>
#include <random>

#include <fmt/format.h>

#include "imaging/masks.hpp"
#include "offline/steady_volumes.hpp"
#include "session/engine.hpp"
#include "store/messages.hpp"
#include "study/report/success.hpp"
#include "support.hpp"

namespace boldloop::test {
namespace {

constexpr int kSchedules = 200;

constexpr const char* kSignals = R"(name = "Unrelated"
scanner.repetition_time_s = 2
regions = { first = {}, second = {} }
signals.first = { kind = "percent_change", region = "first" }
signals.difference = { kind = "percent_change", region = "second", minus = "first" }
signals.coupling = { kind = "correlation", regions = ["first", "second"], window_s = 14 }
feedback.signal = "first"
conditions.regulate = {}
)";

constexpr const char* kDecoderSignals = R"(models.main = {}
signals.dog = { kind = "probability", class = "dog" }
signals.noise = { kind = "probability", class = "noise" }
signals.scissors = { kind = "probability", class = "scissors" }
signals.decision = { kind = "decision", class = "dog" }
)";

/// Regulation of 8 to 40 s, with rests of 10 to 40 s after a first one of 24 to 40 s.
std::string random_protocol(std::mt19937& random, double run_s) {
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  std::string blocks;
  double end_s = 0;
  for (double rest_s = between(24, 40), block_s = between(8, 40);
       end_s + rest_s + block_s + 4 < run_s; rest_s = between(10, 40), block_s = between(8, 40)) {
    blocks += fmt::format("{{ rest = {}, regulate = {} }},", rest_s, block_s);
    end_s += rest_s + block_s;
  }
  return fmt::format("protocols.feedback.blocks = [{}]\n", blocks);
}

/// A ball of 8 mm around one of the brain's voxels.
std::shared_ptr<const ModelFile> random_region(std::mt19937& random, const Image& head) {
  const VoxelList brain = brain_mask(head);
  const Points points(head.grid, brain);
  const Vec3 centre = points[random() % brain.size()];
  ModelSpace space{head};
  for (std::size_t i = 0; i < brain.size(); ++i) {
    if ((points[i] - centre).norm() < 8) space.mask.push_back(brain[i]);
  }
  return std::make_shared<ModelFile>(make_region_file(space, {}));
}

struct Tally {
  int judged = 0;
  int excluding_zero = 0;
};

/// Runs the study on `run` under `count` schedules, and judges each as the report does.
void tally(const RecordedRun& run, const std::shared_ptr<const ModelFile>& model, int count,
           std::mt19937& random, std::map<std::string, Tally>& tallies) {
  const TemporaryFolder folder;
  const Image head = reference_volume(run);
  std::vector<v1::Volume> volumes;
  const auto source = run.open();
  while (auto volume = source->next()) volumes.push_back(to_message(std::move(*volume)));
  for (int schedule = 0; schedule < count; ++schedule) {
    v1::SessionOpened opened;
    const std::string text = kSignals + std::string(model ? kDecoderSignals : "") +
                             random_protocol(random, 2.0 * static_cast<double>(volumes.size()));
    const v1::Study& study = *opened.mutable_settings() =
        read_study_file(write_text(folder / "study.toml", text)).settings;
    PreparedRun prepared;
    prepared.plan.mutable_identity()->set_protocol("feedback");
    prepared.plan.mutable_identity()->set_kind(v1::Protocol::KIND_FEEDBACK);
    for (const v1::Source& wanted : study.sources()) {
      prepared.plan.add_sources()->set_name(wanted.name());
      prepared.models.push_back(wanted.is_region() ? random_region(random, head) : model);
    }
    for (const v1::Signal& signal : study.signals()) *prepared.plan.add_ranges() = signal.range();

    Engine engine(opened, {});
    engine.prepare(prepared);
    engine.start_run(run.info);
    RunRecord record{.start = to_message(run.info)};
    for (const v1::Volume& volume : volumes)
      record.updates.push_back(engine.process(volume.number(), &volume).output.update());
    for (const v1::Signal& signal : study.signals()) {
      const double p_value =
          Estimate::of(measure_success(study, record, signal.name()).changes).p_value();
      tallies[signal.name()].judged += std::isnan(p_value) ? 0 : 1;
      tallies[signal.name()].excluding_zero += p_value < 0.05 ? 1 : 0;
    }
  }
}

void check_rarely_significant(const std::map<std::string, Tally>& tallies) {
  for (const auto& [signal, found] : tallies) {
    fmt::print("{}: {} of {} intervals exclude zero\n", signal, found.excluding_zero, found.judged);
    CHECK(found.judged > 0.9 * kSchedules);
    CHECK(found.excluding_zero <= 0.08 * found.judged);
  }
}

}  // namespace

TEST_CASE("unrelated schedules on the decnef runs rarely pass for success") {
  if (!has_real_data()) return;
  std::vector<RecordedRun> runs;
  for (const int number : {1, 2, 3})
    runs.push_back(open_run(
        real_data(fmt::format("decnef/sub-1_task-perception_run-{}_bold.nii.gz", number))));
  keep_in_memory(runs);
  std::mt19937 random;  // NOLINT(cert-*): tests must repeat.
  std::map<std::string, Tally> tallies;
  for (int held_out = 0; held_out < 3; ++held_out) {
    const TrainedModel trained =
        train(label_runs({runs[(held_out + 1) % 3], runs[(held_out + 2) % 3]}, {}), kAutomatic, {});
    tally(runs[held_out], std::make_shared<ModelFile>(make_model_file(trained.model, {})),
          (kSchedules + held_out) / 3, random, tallies);
  }
  check_rarely_significant(tallies);
}

TEST_CASE("unrelated schedules on the forrest run rarely pass for success") {
  if (!has_real_data()) return;
  std::mt19937 random;  // NOLINT(cert-*): tests must repeat.
  std::map<std::string, Tally> tallies;
  tally(open_run(real_data("forrest/sub-02_task-oneback_run-1_bold.nii.gz")), nullptr, kSchedules,
        random, tallies);
  check_rarely_significant(tallies);
}

}  // namespace boldloop::test
