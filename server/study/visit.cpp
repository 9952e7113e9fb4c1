#include "study/visit.hpp"

#include <google/protobuf/util/message_differencer.h>

#include "base/clock.hpp"
#include "base/conflict.hpp"
#include "base/version.hpp"
#include "store/study/names.hpp"
#include "study/donors.hpp"

namespace boldloop {

std::string Visit::identify(const StudyFolder& folder, const Roster& roster,
                            const std::string& typed) {
  const std::string label = participant_label(typed);
  if (!folder.has_allocation()) return find_participant(roster.labels(), label).value_or(label);
  const std::vector<std::string> allocated = Allocation(folder, folder.own_seal()).participants();
  if (const auto found = find_participant(allocated, label)) return *found;
  throw Error(
      "participant {} is not allocated; the study has {}. Check the code, or add them with "
      "`boldloop study allocate`.",
      label, listed(allocated));
}

Visit::Visit(Study& study, const std::string& participant, std::uint32_t number)
    : study_(&study), participant_(participant), number_(number), sources_(study, participant) {
  std::uint32_t next = 1;
  for (const v1::KeptRun& run : runs()) next = std::max(next, run.identity().visit() + 1);
  if (number_ > next)
    throw Error("participant {} is due for visit {}, so there can be no visit {} yet.",
                participant_, next, number_);
  constexpr double kLongestPauseS = 8 * 3600;
  if (const v1::Participant person = study.roster.get(participant_);
      number_ == 0 && person.is_mid_visit() && person.visit() < next &&
      seconds_since_unix(person.changes().rbegin()->unix_ns()) < kLongestPauseS) {
    throw Conflict(
        "participant {0}'s visit {1} was interrupted, not closed. Go on with it with --visit {1}, "
        "or begin the next with --visit {2}.",
        participant_, person.visit(), next);
  }
  if (number_ == 0) number_ = next;
  study.roster.change(participant_, [&](v1::Participant& person) {
    person.set_visit(number_);
    person.set_is_mid_visit(true);
    return fmt::format("Visit {} {}.", number_, number_ == next ? "opens" : "opens again");
  });
  save();
}

std::vector<v1::KeptRun> Visit::runs() const {
  const v1::Participant person = study_->roster.get(participant_);
  return {person.runs().begin(), person.runs().end()};
}

void Visit::add_ranges(v1::RunPlan& plan) const {
  const v1::Study& settings = study_->file.settings;
  const std::vector<v1::KeptRun> earlier =
      settings.feedback().adapt_s() > 0 ? runs() : std::vector<v1::KeptRun>();
  for (const v1::Signal& signal : settings.signals()) {
    v1::Range& range = *plan.add_ranges() = signal.range();
    for (const v1::KeptRun& run : earlier) {
      for (const v1::Scale& scale : run.scales()) {
        if (google::protobuf::util::MessageDifferencer::Equals(scale.signal(), signal))
          range = scale.range();
      }
    }
  }
}

bool Visit::has_go_ahead() const {
  const std::vector<v1::KeptRun> kept = runs();
  return approved_changes_ == sources_.changes() &&
         std::ranges::all_of(needed_sources(), [&](const v1::Source* source) {
           return has_runs(kept, sources_.status(*source).learned_from());
         });
}

std::vector<std::string> Visit::advice() const {
  std::vector<std::string> texts;
  for (const v1::Source* source : needed_sources()) {
    if (const std::string text = sources_.status(*source).advice(); !text.empty())
      texts.push_back(fmt::format("'{}': {}", source->name(), text));
  }
  return texts;
}

PreparedRun Visit::prepare(const std::string& protocol_name, const std::string& override_reason) {
  const v1::Study& settings = study_->file.settings;
  const v1::Protocol& protocol = named_protocol(settings, protocol_name);
  PreparedRun run;
  v1::RunIdentity& identity = *run.plan.mutable_identity();
  identity.set_participant(participant_);
  identity.set_visit(number_);
  identity.set_protocol(protocol.name());
  identity.set_kind(protocol.kind());
  identity.set_number(1);
  for (const v1::KeptRun& kept : runs()) {
    const v1::RunIdentity& earlier = kept.identity();
    if (earlier.visit() == number_ && earlier.protocol() == protocol.name())
      identity.set_number(std::max(identity.number(), earlier.number() + 1));
  }
  run.plan.set_software_version(software_version());
  if (!has_signals(protocol.kind())) return run;

  const bool gives_feedback = protocol.kind() == v1::Protocol::KIND_FEEDBACK;
  for (const v1::Source* source : needed_sources()) {
    const auto& file = run.models.emplace_back(sources_.load(*source));
    if (gives_feedback) sources_.require_above_chance(*source, override_reason);
    (*run.plan.add_sources() = sources_.status(*source)).set_hash(file->hash);
  }
  if (gives_feedback) approved_changes_ = sources_.changes();
  add_ranges(run.plan);
  const Allocation allocation = study_->allocation();
  *run.plan.mutable_arm() = allocation.arm_of(participant_);
  if (gives_feedback) choose_donor(settings, allocation, study_->roster.all(), run.plan);
  return run;
}

std::optional<v1::KeptRun> Visit::kept(const std::string& session, std::uint32_t ordinal) const {
  const std::vector<v1::KeptRun> all = runs();
  const auto found = find_run(all, session, ordinal);
  return found == all.end() ? std::nullopt : std::optional(*found);
}

void Visit::keep(const v1::KeptRun& run) {
  study_->roster.change(participant_, [&](v1::Participant& person) {
    *person.add_runs() = run;
    return fmt::format("Kept {}{}.", run_title(run.identity()),
                       run.scales().empty() ? "" : ", and the scale that it ended with");
  });
}

std::shared_ptr<const ModelFile> Visit::head_before(const std::string& session) const {
  const v1::Participant person = study_->roster.get(participant_);
  const auto is_earlier = [&](const v1::KeptRun& run) { return run.session() != session; };
  if (person.head().empty() || std::ranges::none_of(person.runs(), is_earlier)) return nullptr;
  return study_->roster.model(person.head());
}

void Visit::set_head(const std::shared_ptr<const Image>& scan) {
  const ModelFile head = scan ? make_head_file(*scan) : ModelFile();
  if (scan) study_->roster.store(head);
  study_->roster.change(participant_, [&](v1::Participant& person) {
    person.set_head(head.hash);
    return "";
  });
}

void Visit::close() {
  study_->roster.change(participant_, [&](v1::Participant& person) {
    person.set_is_mid_visit(false);
    return fmt::format("Visit {} closes.", number_);
  });
  save();
}

void Visit::set_aside(const std::string& session, std::uint32_t ordinal,
                      const std::string& reason) {
  study_->roster.change(participant_, [&](v1::Participant& person) {
    auto& kept = *person.mutable_runs();
    const auto found = find_run(kept, session, ordinal);
    if (found != kept.end()) kept.erase(found);
    return fmt::format("Set aside run {} of session {}: {:?}", ordinal, session, reason);
  });
}

}  // namespace boldloop
