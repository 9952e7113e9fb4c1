// Times the live path on one thread, without files or sockets, and prints JSON.
//   pipeline_benchmark MODEL RUN    a real run
//   pipeline_benchmark STUDY DATA_DIR PARTICIPANT RUN    the same as a study's feedback run
//   pipeline_benchmark X Y Z         a simulated head on that grid, with a model trained on it
//   pipeline_benchmark sbc          sparse Bayesian fits to a whole brain of noise and 40 voxels

#include <algorithm>
#include <numeric>

#include "base/allocator.hpp"
#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "offline/simulated_run.hpp"
#include "offline/training.hpp"
#include "session/engine.hpp"
#include "store/messages.hpp"
#include "store/model_file.hpp"
#include "store/study/blinding.hpp"

namespace boldloop {
namespace {

/// Up to the record that the journal gets, which is sealed if there is a `seal`.
void measure(const v1::SessionOpened& opened, const SessionFiles& files,
             const PreparedRun& prepared, const std::optional<Seal>& seal, const RecordedRun& run) {
  constexpr int kRepeats = 5;
  std::vector<v1::Volume> volumes;
  const auto source = run.open();
  while (auto volume = source->next()) volumes.push_back(to_message(std::move(*volume)));

  std::vector<double> volume_ms;
  double alignment_ms = 0;
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    Engine engine(opened, files);
    engine.prepare(prepared);
    engine.start_run(run.info);
    for (const v1::Volume& volume : volumes) {
      const auto start = Clock::now();
      Step step = engine.process(volume.number(), &volume);
      if (seal) seal_record(step.output, *seal);
      const double elapsed_ms = 1000 * seconds_since(start);
      if (!step.rulings.empty()) {
        alignment_ms = std::max(alignment_ms, elapsed_ms);
      } else if (step.output.update().measurement().status() == v1::STATUS_OK) {
        volume_ms.push_back(elapsed_ms);
      }
    }
  }
  if (volume_ms.empty()) throw Error("no volume was decoded.");
  fmt::print(
      R"({{"volume_ms": {}, "alignment_ms": {}}})"
      "\n",
      std::reduce(volume_ms.begin(), volume_ms.end()) / static_cast<double>(volume_ms.size()),
      alignment_ms);
}

void measure_model(ModelFile file, const RecordedRun& run) {
  measure({}, {std::make_shared<ModelFile>(std::move(file))}, {}, {}, run);
}

void measure_study(Study study, const std::string& participant, const RecordedRun& run) {
  v1::SessionOpened opened;
  *opened.mutable_settings() = study.file.settings;
  const PreparedRun prepared = Visit(study, participant, 0).prepare("feedback");
  measure(opened, {}, prepared, study.folder.own_seal(), run);
}

/// The field of view is the same on every grid, and the model selects the same share of it.
void measure_simulated(const std::array<int, 3>& size) {
  constexpr std::size_t kVolumes = 40;
  const auto head = std::make_shared<SimulatedHead>(1);
  ScanSetup setup{.grid = centred_grid(size, {192.0 / size[0], 192.0 / size[1], 130.0 / size[2]}),
                  .volume_count = kVolumes};
  LabelledRuns data{.classes = {"a", "b", "c"},
                    .runs = {SimulatedRun(head, setup).recorded()},
                    .plans = {Plan()}};
  Labels& labels = data.labels.emplace_back();
  for (std::size_t i = 0; i < kVolumes; ++i) labels.push_back(static_cast<int>(i / 4 % 3));
  const auto voxels = static_cast<int>(setup.grid.voxel_count() / 140);
  const TrainedModel trained = train(data, "svm", {.fixed = {4, 120, voxels, 1}});

  setup.seed = 1;
  setup.position = {{5, -4, 2}, {0.05, 0, 0.05}};
  measure_model(make_model_file(trained.model, trained.provenance),
                SimulatedRun(head, setup).recorded());
}

void measure_sbc() {
  constexpr int kVoxels = 228000;
  constexpr int kVolumes = 200;
  Problem problem{.features = Matrix::Random(kVolumes, kVoxels), .class_count = 2};
  for (int row = 0; row < kVolumes; ++row) {
    problem.labels.push_back(row % 2);
    problem.features.row(row).head(40).array() += 0.4F * static_cast<float>(row % 2);
  }
  auto start = Clock::now();
  gram_matrix(problem.features);
  const double gram_s = seconds_since(start);
  start = Clock::now();
  fit_sbc(problem, {});
  fmt::print(R"({{"gram_s": {}, "sbc_s": {}}})"
             "\n",
             gram_s, seconds_since(start));
  fit_rs_sbc(problem, {.members = 100, .subspace = 0.11});
}

}  // namespace
}  // namespace boldloop

int main(int argc, char** argv) {
  using namespace boldloop;
  tune_allocator();
  try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.size() == 1) {
      measure_sbc();
    } else if (words.size() == 2) {
      measure_model(read_model(words[0]), open_run(words[1]));
    } else if (words.size() == 4) {
      measure_study({read_study_file(words[0]), words[1]}, words[2], open_run(words[3]));
    } else {
      measure_simulated({std::stoi(words.at(0)), std::stoi(words.at(1)), std::stoi(words.at(2))});
    }
  } catch (const std::exception& error) {
    log::error("{}", error.what());
    return 1;
  }
}
