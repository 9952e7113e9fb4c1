#include "store/labels.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <boost/algorithm/string/split.hpp>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "store/bids.hpp"
#include "store/class_names.hpp"
#include "store/event_plan.hpp"
#include "store/targets.hpp"
#include "store/volume_labels.hpp"

namespace boldloop {
namespace {

struct EventsFile {
  Path path;
  std::vector<Event> events;
};

bool labels_volumes(const Path& file) { return folded(file.extension().string()) == ".1d"; }

EventsFile read_events_file(const LabelledRuns& set, std::size_t run, const LabelOptions& options) {
  const std::vector<Path>& given = options.events_files;
  const auto path =
      given.empty() ? find_events_file(set.runs[run].path) : given[run % given.size()];
  if (!path) {
    throw Error("{}: it has no events file. Save them as {}, or give --events.",
                set.runs[run].path.string(), own_events_file(set.runs[run].path).string());
  }
  require_file(*path);
  const auto own = given.size() == 1 && set.runs.size() > 1 ? find_events_file(set.runs[run].path)
                                                            : std::nullopt;
  if (own && !std::filesystem::equivalent(*own, *path)) {
    log::warning("{}: it gets the events in {}, though it has its own.", set.runs[run].name,
                 path->string());
  }
  return {*path, labels_volumes(*path) ? read_volume_labels(*path, set.runs[run], set.delay_s)
                                       : read_events(*path, options.column, options.continuous)};
}

/// Calls `work` for each run, and drops those for which it throws, if the options allow that.
template <typename Work>
void for_each_run(LabelledRuns& set, std::vector<EventsFile>& files, const LabelOptions& options,
                  Work work) {
  Indices kept;
  for (int run = 0; run < std::ssize(set.runs); ++run) {
    try {
      work(run);
      kept.push_back(run);
    } catch (const Error& error) {
      if (!options.on_bad_run) throw;
      options.on_bad_run(set.runs[run], error.what());
    }
  }
  if (kept.empty())
    throw Error("no run has events that can be used. Correct the files that are named above.");
  set.runs = pick(set.runs, kept);
  files = pick(files, kept);
}

std::vector<std::string> labels_in(const std::vector<EventsFile>& files) {
  std::map<std::string, std::string> spellings;
  for (const EventsFile& file : files) {
    for (const Event& event : file.events) {
      if (!event.label) continue;
      const std::string& first =
          spellings.try_emplace(without_last_stop(*event.label), *event.label).first->second;
      if (folded(first) == folded(*event.label)) continue;
      throw Error("{}, line {}: the labels {:?} and {:?} may be one. Spell them alike, or apart.",
                  file.path.string(), event.line, first, *event.label);
    }
  }
  std::vector<std::string> names;
  names.reserve(spellings.size());
  for (const auto& [key, spelling] : spellings) names.push_back(spelling);
  return names;
}

void check_timing(const EventsFile& file, const RecordedRun& run) {
  constexpr double kAbsurdFactor = 50;
  const double length_s =
      static_cast<double>(run.volume_count) * run.info.acquisition.repetition_time_s;
  Event last;
  std::vector<std::string> untimed;
  for (const Event& event : file.events) {
    if (event.onset_s > last.onset_s) last = event;
    if (event.duration_s > kAbsurdFactor / 5 * length_s) {
      throw Error(
          "{}, line {}: the event lasts {:g}, but the run {:g} s. Give durations in seconds, not "
          "in "
          "milliseconds.",
          file.path.string(), event.line, event.duration_s.value_or(0), length_s);
    }
    if (event.label && (!event.onset_s || !event.duration_s))
      untimed.push_back(std::to_string(event.line));
  }
  const double last_onset_s = last.onset_s.value_or(0);
  if (last_onset_s > kAbsurdFactor * length_s) {
    throw Error(
        "{}, line {}: the onset is {:g}, but the run lasts {:g} s. Give times in seconds from the "
        "first volume, not in milliseconds or as dates.",
        file.path.string(), last.line, last_onset_s, length_s);
  }
  if (last_onset_s > length_s) {
    log::warning("{}: onsets reach {:g} s, but the run ends at {:g} s; later events are unused.",
                 file.path.string(), last_onset_s, length_s);
  }
  if (!untimed.empty()) {
    log::warning("{}: events without an onset or a duration label nothing. Their lines are {}.",
                 file.path.string(), listed(untimed));
  }
}

/// The first volume that stands for `time_s` or later. The margin forgives decimal rounding.
std::size_t first_volume_from(double time_s, const RecordedRun& run, double delay_s) {
  const double number =
      std::ceil((time_s + delay_s - 1e-6) / run.info.acquisition.repetition_time_s);
  return static_cast<std::size_t>(std::clamp(number, 0.0, static_cast<double>(run.volume_count)));
}

/// From each label, in folded form, to its class.
using ClassOfLabel = std::map<std::string, int>;

ClassOfLabel assign_labels(const std::vector<std::string>& classes,
                           const std::vector<std::string>& known, const std::string& rest) {
  ClassOfLabel assigned;
  for (int label = 0; label < std::ssize(classes); ++label) {
    std::vector<std::string> parts{classes[label]};
    if (!find_name(known, classes[label]))
      boost::split(parts, classes[label], [](char c) { return c == '+'; });
    for (const std::string& part : parts) {
      if (!find_name(known, part) && folded(part) != folded(rest)) {
        throw Error("the class '{}' has no volumes: no event has that label. The labels are {}.",
                    part, listed(known));
      }
      if (!assigned.try_emplace(folded(part), label).second)
        throw Error("the label '{}' is in two classes. Name it once.", part);
    }
  }
  return assigned;
}

int class_of(const ClassOfLabel& assigned, const std::optional<std::string>& label) {
  const auto found = assigned.find(folded(label.value_or("")));
  return found == assigned.end() ? kNoLabel : found->second;
}

Labels label_volumes(const EventsFile& file, const RecordedRun& run, double delay_s,
                     const ClassOfLabel& assigned, int rest) {
  constexpr int kUncovered = -2;
  constexpr int kContested = -3;
  Labels labels(run.volume_count, kUncovered);
  for (const Event& event : file.events) {
    if (!event.onset_s || !event.duration_s) continue;
    const int label = class_of(assigned, event.label);
    const std::size_t end = first_volume_from(*event.onset_s + *event.duration_s, run, delay_s);
    for (auto i = first_volume_from(*event.onset_s, run, delay_s); i < end; ++i) {
      if (labels[i] == kUncovered || labels[i] == kNoLabel) labels[i] = label;
      if (label != kNoLabel && labels[i] != label) labels[i] = kContested;
    }
  }
  const auto contested = std::ranges::count(labels, kContested);
  if (contested * 10 > std::ranges::count_if(labels, [](int label) { return label >= 0; })) {
    throw Error(
        "{}: events of different classes overlap on {} volumes, so their labels are "
        "ambiguous. Choose classes that exclude each other with --classes.",
        file.path.string(), contested);
  }
  if (contested > 0) {
    log::warning("{}: {} volumes under overlapping classes are left out.", file.path.string(),
                 contested);
  }
  std::ranges::replace(labels, kContested, kNoLabel);
  std::ranges::replace(labels, kUncovered, rest);
  return labels;
}

/// Each distinct value is labelled like a class.
void add_targets(const std::vector<EventsFile>& files, const std::vector<std::string>& values,
                 LabelledRuns& set) {
  ClassOfLabel assigned;
  for (const std::string& value : values) assigned.try_emplace(folded(value), assigned.size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    std::vector<double>& targets = set.targets.emplace_back();
    for (const int label : label_volumes(files[i], set.runs[i], set.delay_s, assigned, kNoLabel)) {
      targets.push_back(label == kNoLabel ? NAN : parse_number(values[label]).value_or(NAN));
    }
  }
  bin_targets(set);
}

/// A label file tells neither where blocks begin nor which label is rest, so it gives no schedule.
void add_plans(const std::vector<EventsFile>& files, const std::string& rest, LabelledRuns& set) {
  for (std::size_t i = 0; i < files.size(); ++i) {
    set.plans.push_back(labels_volumes(files[i].path)
                            ? Plan()
                            : plan_from_events(set.runs[i], files[i].events, set.delay_s, rest));
  }
}

void check_every_class_has_volumes(const LabelledRuns& set, int rest) {
  for (int label = 0; label < std::ssize(set.classes); ++label) {
    const auto has_it = [&](const Labels& run) { return std::ranges::count(run, label) > 0; };
    if (std::ranges::any_of(set.labels, has_it)) continue;
    const std::string& name = set.classes[label];
    if (label == rest)
      throw Error(
          "the class '{}' has no volumes: events cover them all. Leave the class out, or shorten "
          "the events.",
          name);
    throw Error(
        "the class '{}' has no volumes: its events are too short to cover one, or lie "
        "outside the run. Give them durations, or leave the class out with --classes.",
        name);
  }
}

std::vector<EventsFile> read_events_files(LabelledRuns& set, const LabelOptions& options) {
  if (const std::size_t given = options.events_files.size();
      given > 1 && given != set.runs.size()) {
    throw Error("there are {} events files for {} runs. Give --events once, or once for each run.",
                given, set.runs.size());
  }
  std::vector<EventsFile> files(set.runs.size());
  for_each_run(set, files, options, [&](int run) {
    files[run] = read_events_file(set, run, options);
    check_timing(files[run], set.runs[run]);
  });
  return files;
}

}  // namespace

RunEvents read_run_events(const std::vector<RecordedRun>& runs, const LabelOptions& options) {
  LabelledRuns set{.runs = runs};
  const std::vector<EventsFile> files = read_events_files(set, options);
  RunEvents events{labels_in(files)};
  std::ranges::transform(files, std::back_inserter(events.of_run), &EventsFile::events);
  return events;
}

LabelledRuns label_runs(std::vector<RecordedRun> runs, const LabelOptions& options) {
  const std::vector<Path>& given = options.events_files;
  const bool delayed = given.empty() || !std::ranges::all_of(given, labels_volumes);
  LabelledRuns set{.runs = std::move(runs),
                   .delay_s = delayed ? options.delay_s.value_or(BlockTimes::kUsualDelayS) : 0};
  std::vector<EventsFile> files = read_events_files(set, options);
  const std::vector<std::string> known = labels_in(files);
  set.classes = options.classes.empty() ? known : options.classes;
  if (options.continuous) {
    set.target_name = options.column;
    add_targets(files, known, set);
    add_plans(files, "", set);
    return set;
  }
  std::ranges::transform(set.classes, set.classes.begin(), trimmed);
  std::string rest_name = trimmed(options.rest);
  if (!rest_name.empty() && !find_name(set.classes, rest_name)) set.classes.push_back(rest_name);
  if (rest_name.empty() && !find_name(known, "rest")) rest_name = "rest";

  const std::string subject = files.front().path.string() + (files.size() > 1 ? " and others" : "");
  if (known.empty()) {
    throw Error("{}: no event has a label in the column '{}'. Fill it in, or give --label-column.",
                subject, options.column);
  }
  about(subject, [&] { check_class_names(set.classes); });
  const ClassOfLabel assigned =
      about(subject, [&] { return assign_labels(set.classes, known, rest_name); });
  const int rest = class_of(assigned, rest_name);
  for_each_run(set, files, options, [&](int run) {
    set.labels.push_back(label_volumes(files[run], set.runs[run], set.delay_s, assigned, rest));
  });
  about(subject, [&] { check_every_class_has_volumes(set, rest); });
  add_plans(files, trimmed(options.rest), set);
  return set;
}

}  // namespace boldloop
