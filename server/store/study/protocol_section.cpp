#include "store/study/protocol_section.hpp"

#include <cmath>

#include "scanner/volume_source.hpp"
#include "store/bids.hpp"
#include "store/class_names.hpp"
#include "store/events.hpp"
#include "store/study/names.hpp"
#include "store/study/timing.hpp"

namespace boldloop {
namespace {

constexpr int kMostBlocks = 5000;
constexpr double kLongestBlockS = 3600;
/// Events files round their times.
constexpr double kRoundingS = 0.05;

struct Draft {
  v1::Protocol protocol;
  /// Where each block was typed.
  std::vector<TomlNode> places;

  [[nodiscard]] double end_s() const {
    if (protocol.blocks().empty()) return 0;
    return protocol.blocks().rbegin()->onset_s() + protocol.blocks().rbegin()->duration_s();
  }

  void add(const std::string& condition, double onset_s, double duration_s, const TomlNode& place) {
    if (protocol.blocks_size() == kMostBlocks)
      place.fail("a run has at most {} blocks.", kMostBlocks);
    v1::Block& block = *protocol.add_blocks();
    block.set_condition(condition);
    block.set_onset_s(onset_s);
    block.set_duration_s(duration_s);
    places.push_back(place);
  }
};

const std::string& known_condition(const std::string& name, const v1::Study& study,
                                   const TomlNode& place) {
  if (const v1::Condition* condition = find_named(study.conditions(), name))
    return condition->name();
  place.fail("there is no condition {:?}; the conditions are {}. Add it as [conditions.NAME].",
             name, listed(names_of(study.conditions())));
}

void add_typed_blocks(const TomlNode& list, const v1::Study& study, Draft& draft) {
  for (const TomlNode& item : list.items()) {
    for (const TomlNode& block : item.entries()) {
      draft.add(known_condition(block.name(), study, block), draft.end_s(),
                block.number(0.01, kLongestBlockS), block);
    }
  }
}

void add_events(const TomlNode& place, v1::Study& study, Draft& draft) {
  std::vector<Event> events = about(place.place(), [&] { return read_events(place.path()); });
  std::erase_if(events, [&](const Event& event) {
    if (event.label && event.onset_s && event.duration_s > 0) return false;
    // A button press may go, but a lost block would turn into rest.
    if (event.label
            ? find_named(study.conditions(), *event.label) != nullptr || event.duration_s > 0
            : event.duration_s > 0) {
      place.fail(
          "line {} of the events lacks an onset, a duration or a trial_type. Complete it, or "
          "remove it.",
          event.line);
    }
    return true;
  });
  std::ranges::sort(events, {}, &Event::onset_s);
  for (const Event& event : events) {
    const std::string label = event.label.value_or("");
    if (draft.protocol.kind() == v1::Protocol::KIND_LOCALISER &&
        find_named(study.conditions(), label) == nullptr) {
      about(place.place(), [&] { check_plain_name(label, "condition"); });
      v1::Condition& stimulus = *study.add_conditions();
      stimulus.set_name(label);
      stimulus.set_role(v1::Condition::ROLE_TASK);
    }
    // BIDS counts from the first volume in the file, dummy or not.
    const double onset_s =
        event.onset_s.value_or(0) - study.dummy_volumes() * study.repetition_time_s();
    const double end_s = onset_s + event.duration_s.value_or(0);
    const std::string& condition = known_condition(label, study, place);
    if (event.duration_s > kLongestBlockS)
      place.fail("an event lasts {:g}. Give times in seconds, not in milliseconds.",
                 end_s - onset_s);
    if (onset_s < draft.end_s() - kRoundingS && (condition != "rest" || !draft.places.empty())) {
      place.fail("the event {:?} at {:g} s overlaps {}. A schedule has one condition at a time.",
                 label, event.onset_s.value_or(0),
                 draft.places.empty() ? "the dummy volumes" : "the one before it");
    }
    const double start_s = std::max(onset_s, draft.end_s());
    if (end_s > start_s) draft.add(condition, start_s, end_s - start_s, place);
  }
  if (draft.places.empty()) place.fail("the file has no event with a trial_type and a duration.");
}

void set_length(const TomlNode& table, const v1::Study& study, Draft& draft) {
  const double needed = draft.places.empty()
                            ? 0
                            : study.dummy_volumes() + std::ceil((draft.end_s() - kRoundingS) /
                                                                study.repetition_time_s());
  if (needed > RunInfo::kMaxVolumes)
    table.fail("its schedule needs {:g} volumes, but a run has at most {}.", needed,
               RunInfo::kMaxVolumes);
  draft.protocol.set_volumes(
      table["volumes"].whole_number(1, RunInfo::kMaxVolumes, static_cast<int>(needed)));
  if (draft.protocol.volumes() < needed) {
    table["volumes"].fail(
        "the schedule lasts {:g} s, which needs {:g} volumes with the dummies. Scan for longer, or "
        "shorten it.",
        draft.end_s(), needed);
  }
}

}  // namespace

void read_protocol(const TomlNode& table, StudyFile& into) {
  v1::Study& study = into.settings;
  table.expect({"kind", "first", "blocks", "repeat", "last", "events", "markers", "volumes"});
  if (!is_bids_label(table.name()))
    table.fail("its name becomes a BIDS task, so use up to 40 letters and digits.");
  Draft draft;
  v1::Protocol& protocol = draft.protocol;
  protocol.set_name(table.name());
  const std::vector<std::string> kinds{"reference", "localiser", "feedback", "transfer",
                                       "localizer"};
  const int kind = table["kind"].choice(kinds, find_name(kinds, table.name()));
  protocol.set_kind(kinds[kind] == "localizer" ? v1::Protocol::KIND_LOCALISER
                                               : static_cast<v1::Protocol::Kind>(kind + 1));
  protocol.set_by_markers(table["markers"].flag(false));

  const bool typed = table["first"] || table["blocks"] || table["last"];
  const int schedules = static_cast<int>(typed) + static_cast<int>(bool(table["events"])) +
                        static_cast<int>(protocol.by_markers());
  if (schedules > 1 || (schedules == 0 && protocol.kind() != v1::Protocol::KIND_REFERENCE)) {
    table.fail("give it one schedule: `blocks`, `events` or `markers = true`.");
  }
  if (table["repeat"] && !table["blocks"]) table["repeat"].fail("there are no `blocks` to repeat.");
  add_typed_blocks(table["first"], study, draft);
  for (int i = table["repeat"].whole_number(1, kMostBlocks, 1); i > 0; --i)
    add_typed_blocks(table["blocks"], study, draft);
  add_typed_blocks(table["last"], study, draft);
  if (table["events"]) add_events(table["events"], study, draft);
  set_length(table, study, draft);

  for (const TimingFault& fault : check_timing(study, protocol)) {
    const TomlNode& place = fault.block ? draft.places[*fault.block] : table;
    if (!fault.is_warning) place.fail("{}", fault.text);
    into.warnings.push_back(fmt::format("{}: {}", place.place(), fault.text));
  }
  *study.add_protocols() = std::move(protocol);
}

}  // namespace boldloop
