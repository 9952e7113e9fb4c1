#include "offline/simulated_dataset.hpp"

#include <random>

#include <fmt/core.h>

#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "imaging/brain.hpp"
#include "imaging/nifti_writer.hpp"
#include "imaging/sampling.hpp"
#include "imaging/transform_file.hpp"
#include "offline/motion_table.hpp"
#include "offline/simulated_cohort.hpp"
#include "offline/simulated_run.hpp"
#include "store/json_message.hpp"
#include "store/sidecar.hpp"

namespace boldloop {
namespace {

const Path kTruthFolder = "derivatives/truth";

/// Depends on its own place alone, so a larger dataset contains the smaller one.
std::mt19937_64 random_for(int seed, int subject, int session = 0, int run = 0) {
  std::seed_seq sequence{seed, subject, session, run};
  return std::mt19937_64(sequence);
}

void write_json(const Path& path, const Json& json) {
  write_file_in_folders(path, json_text(json));
}

bool has_second_scanner(const DatasetOptions& options, int subject) {
  return options.cohort && subject % 2 == 0;
}

std::optional<bool> affected_right(const DatasetOptions& options, int subject) {
  return options.lesions ? std::optional(subject / 2 % 2 == 1) : std::nullopt;
}

std::string participants_table(const DatasetOptions& options) {
  std::string table =
      options.cohort ? "participant_id\tscanner\taffected_side\n" : "participant_id\n";
  for (int subject = 1; subject <= options.subjects; ++subject) {
    table += fmt::format("sub-{:02}", subject);
    const auto right = affected_right(options, subject);
    const char* const side = right.value_or(false) ? "right" : "left";
    if (options.cohort)
      table += fmt::format("\t{}\t{}", has_second_scanner(options, subject) ? 'B' : 'A',
                           right ? side : "n/a");
    table += '\n';
  }
  return table;
}

void write_descriptions(const Path& folder, const DatasetOptions& options) {
  Json description = dataset_description(fmt::format("Simulated localiser, seed {}", options.seed));
  write_json(folder / "dataset_description.json", description);
  description["DatasetType"] = "derivative";
  write_json(folder / kTruthFolder / "dataset_description.json", description);
  for (const SimulatedTask& task : options.tasks) {
    write_json(folder / fmt::format("task-{}_bold.json", task.name),
               {{"TaskName", task.name},
                {"RepetitionTime", options.repetition_time_s},
                {"EchoTime", 0.03},
                {"PhaseEncodingDirection", "j-"}});
  }
  write_file_in_folders(
      folder / "README",
      "Simulated by boldloop; no real person was scanned. derivatives/truth holds each "
      "run's\nhead position, its motion since volume 0, and where each condition acts.\n");
  write_file_in_folders(folder / "participants.tsv", participants_table(options));
}

ScanSetup place_head(const DatasetOptions& options, int subject, int session) {
  std::mt19937_64 random = random_for(options.seed, subject, session);
  std::uniform_real_distribution<double> uniform(-1, 1);
  ScanSetup setup{.repetition_time_s = options.repetition_time_s,
                  .gain = std::exp(0.2 * uniform(random))};
  for (int axis = 0; axis < 3; ++axis) {
    setup.position.translation_mm[axis] = 6 * uniform(random);
    setup.position.rotation_rad[axis] = 0.08 * uniform(random);
  }
  if (has_second_scanner(options, subject)) use_second_scanner(setup);
  return setup;
}

void write_truth(const std::string& stem, const SimulatedHead& head, const SimulatedRun& run) {
  const Grid& grid = run.setup().grid;
  std::vector<std::optional<HeadMotion>> motion;
  motion.reserve(run.setup().volume_count);
  for (std::size_t i = 0; i < run.setup().volume_count; ++i) {
    motion.emplace_back(HeadMotion::of(run.pose(i) * run.pose(0).inverse(), grid));
  }
  write_file_in_folders(stem + "_desc-motion_timeseries.tsv", motion_table(motion));
  Json rows;
  const Eigen::Matrix4d pose = run.pose(0).matrix();
  for (const auto& row : pose.rowwise()) rows.push_back(std::vector(row.begin(), row.end()));
  write_json(stem + "_desc-motion_timeseries.json",
             {{"HeadToScanner", rows}, {"Gain", run.setup().gain}});
  for (int condition = 0; condition < SimulatedHead::kConditions; ++condition) {
    const std::array map{resample(head.response(condition), grid, run.pose(0).inverse()).image};
    write_nifti(
        fmt::format("{}_label-{}_probseg.nii.gz", stem, SimulatedRun::kConditionNames[condition]),
        map);
  }
}

void write_run(const std::string& stem, const SimulatedRun& run, Progress& progress) {
  std::string events = "onset\tduration\ttrial_type\n";
  for (const Event& event : run.events()) {
    events += fmt::format("{}\t{}\t{}\n", event.onset_s.value_or(0), event.duration_s.value_or(0),
                          event.label.value_or(""));
  }
  std::filesystem::create_directories(Path(stem).parent_path());
  if (!run.events().empty()) write_file_atomically(stem + "_events.tsv", events);
  std::vector<StoredVolume> volumes(run.setup().volume_count);
  parallel_for(volumes.size(), [&](std::size_t i) {
    volumes[i] = StoredVolume::as_int16(run.render(i));
    progress.advance();
  });
  write_nifti(stem + "_bold.nii.gz", run.setup().grid, volumes,
              {.repetition_time_s = run.setup().repetition_time_s});
}

/// Writes the true template, and returns its grid.
Grid write_common_head(const Path& folder) {
  const Grid grid = centred_grid({56, 66, 50}, Vec3::Constant(3));
  const SimulatedHead common(0, SimulatedHead::Kind::common);
  const std::array brain{resample(Brain::of(common.anatomy()).image, grid).image};
  write_nifti(folder / kTruthFolder / "template.nii.gz", brain, {.in_template = true});
  return grid;
}

/// Also writes their scanner's sidecar, their lesion and their true warp, as of the first session.
SimulatedHead make_cohort_member(const Path& folder, const DatasetOptions& options, int subject,
                                 const Grid& common) {
  SimulatedPerson person =
      SimulatedPerson::make(random_for(options.seed, subject), affected_right(options, subject));
  const ScanSetup setup = place_head(options, subject, 1);
  const Rigid pose = setup.position.to_rigid(setup.grid);
  const std::string id = fmt::format("sub-{:02}", subject);
  write_json(folder / id / (id + "_task-localiser_bold.json"),
             {{"RepetitionTime", setup.repetition_time_s}});
  std::filesystem::create_directories(folder / kTruthFolder / id);
  write_transform(folder / kTruthFolder / id / (id + "_ses-1_from-template_to-bold_xfm.nii.gz"),
                  person.from_common.then(pose), common);
  if (options.lesions) {
    std::filesystem::create_directories(folder / id / "ses-1/anat");
    const std::array lesion{resample(person.lesion, setup.grid, pose.inverse()).image};
    write_nifti(folder / id / "ses-1/anat" / (id + "_ses-1_label-lesion_roi.nii.gz"), lesion);
  }
  return std::move(person.head);
}

}  // namespace

std::vector<Path> simulate_dataset(const Path& folder, const DatasetOptions& options) {
  write_descriptions(folder, options);
  const Grid common = options.cohort ? write_common_head(folder) : Grid();
  const int per_session = options.runs * static_cast<int>(options.tasks.size());
  const auto each = static_cast<std::size_t>(options.sessions) * per_session;
  std::vector<Path> files(options.subjects * each);
  std::size_t volumes = 0;
  for (const SimulatedTask& task : options.tasks) volumes += task.volumes.value_or(options.volumes);
  Progress progress("Simulating volumes", files.size() / options.tasks.size() * volumes);
  parallel_for(options.subjects, [&](std::size_t index) {
    const int subject = static_cast<int>(index) + 1;
    const auto head = std::make_shared<SimulatedHead>(
        options.cohort ? make_cohort_member(folder, options, subject, common)
                       : SimulatedHead(random_for(options.seed, subject)()));
    parallel_for(each, [&](std::size_t i) {
      const int session = static_cast<int>(i) / per_session + 1;
      const int place = static_cast<int>(i) % per_session;
      const SimulatedTask& task = options.tasks[place / options.runs];
      ScanSetup setup = place_head(options, subject, session);
      setup.volume_count = task.volumes.value_or(options.volumes);
      setup.events = task.events;
      setup.seed = random_for(options.seed, subject, session, place + 1)();
      const SimulatedRun run(head, setup);
      const std::string name =
          fmt::format("sub-{0:02}/ses-{1}/func/sub-{0:02}_ses-{1}_task-{2}_run-{3}", subject,
                      session, task.name, place % options.runs + 1);
      write_run(folder / name, run, progress);
      write_truth(folder / kTruthFolder / name, *head, run);
      files[(subject - 1) * each + i] = folder / (name + "_bold.nii.gz");
    });
  });
  return files;
}

}  // namespace boldloop
