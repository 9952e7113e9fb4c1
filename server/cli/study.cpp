#include "study/study.hpp"

#include <fmt/format.h>

#include "base/log.hpp"
#include "base/table.hpp"
#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/shared_options.hpp"
#include "store/run_status.hpp"
#include "store/site_config.hpp"
#include "store/study/names.hpp"
#include "study/bids_export.hpp"
#include "study/own_sources.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  Path file;
  Path data_dir;
  Path config;
  std::vector<std::string> participants;
  Path table;
  int count = 0;
  Path key;
  std::string participant;
  std::string reason;
  bool json = false;

  [[nodiscard]] StudyFolder folder() const {
    if (!data_dir.empty()) return StudyFolder(data_dir);
    return StudyFolder((config.empty() ? SiteConfig() : read_site_config(config)).data_dir);
  }
};

/// They may be made later. Each participant's own are for `doctor --participant`.
void warn_of_missing_files(const StudyFile& study) {
  for (const auto& [name, files] : study.files) {
    for (const Path& file : {files.file, files.reference, files.template_image}) {
      if (!file.empty() && SourceFiles{file}.of("").file == file && existing_file(file).empty())
        log::warning("'{}' needs {}, which is not there yet.", name, file.string());
    }
  }
}

void check(const Arguments& arguments) {
  const StudyFile file = open_study_file(arguments.file);
  warn_of_missing_files(file);
  const v1::Study& study = file.settings;
  if (arguments.json) {
    print_json(to_json(study));
    return;
  }
  fmt::print("Study     {:?}\nSignals   {}\n", study.name(), listed(names_of(study.signals())));
  if (!study.arms().empty())
    fmt::print("Arms      {}{}\n", listed(names_of(study.arms())), study.blind() ? "; blind" : "");
  for (const v1::Protocol& protocol : study.protocols()) {
    fmt::print(
        "Protocol  {}: {}, {}, {}\n", protocol.name(), kind_word(protocol.kind()),
        protocol.by_markers() ? "by markers" : fmt::format("{} blocks", protocol.blocks_size()),
        protocol.volumes() == 0 ? "any length"
                                : fmt::format("scan {} volumes", protocol.volumes()));
  }
}

std::vector<std::string> people_to_add(const Arguments& arguments, const StudyFolder& folder) {
  std::vector<std::string> people = arguments.participants;
  if (!arguments.table.empty()) {
    const Table table = Table::read(arguments.table, {"participant_id"});
    for (const Table::Row& row : table.rows()) {
      about(fmt::format("{}, line {}", arguments.table.string(), row.line), [&] {
        const std::string& cell = row.cells[table.column("participant_id")];
        if (find_name(std::array<std::string, 4>{"total", "sum", "mean", "count"}, cell))
          throw Error("{:?} looks like a summary, not a participant. Remove the row.", cell);
        people.push_back(participant_label(cell));
      });
    }
  }
  const std::size_t before = Allocation(folder, folder.own_seal()).participants().size();
  for (int i = 0; i < arguments.count; ++i)
    people.push_back(fmt::format("{:02}", before + people.size() + 1));
  if (people.empty()) throw Error("nobody is named. Give --count, --participants or --from.");
  return people;
}

void allocate_people(const Arguments& arguments) {
  const StudyFolder folder = arguments.folder();
  const StudyFile study = open_study_file(arguments.file);
  const std::vector<std::string> people = people_to_add(arguments, folder);
  allocate(folder, study, people, arguments.key);
  for (const std::string& person : people) fmt::print("{}\n", participant_label(person));
  if (study.settings.blind() && !arguments.key.empty()) {
    log::info("The allocation is sealed. Give {} to someone outside the team, and keep no copy.",
              arguments.key.string());
  }
}

void status(const Arguments& arguments) {
  const StudyFolder folder = arguments.folder();
  folder.require_study();
  const Roster roster(folder);
  const Allocation open(folder, folder.open_seal());
  const std::vector<std::string> labels = folder.has_allocation()
                                              ? Allocation(folder, folder.own_seal()).participants()
                                              : roster.labels();
  Json summary{
      {"blinded", folder.is_blinded()}, {"participants", Json::array()}, {"log", folder.history()}};
  std::string text = "participant\tarm\tvisit\truns\n";
  for (const std::string& label : labels) {
    const v1::Participant person = roster.get(label);
    const std::string arm = open.arm_of(label).name().empty() ? "n/a" : open.arm_of(label).name();
    text += fmt::format("{}\t{}\t{}\t{}\n", label, arm, person.visit(), person.runs_size());
    Json changes = Json::array();
    for (const v1::Change& change : person.changes())
      changes.push_back(fmt::format("{}: {}", time_text(change.unix_ns()), change.text()));
    summary["participants"].push_back({{"participant", label},
                                       {"arm", arm},
                                       {"visit", person.visit()},
                                       {"runs", person.runs_size()},
                                       {"log", changes}});
  }
  fmt::print("{}", arguments.json ? json_text(summary) : text);
}

void unblind_study(const Arguments& arguments) {
  const StudyFolder folder = arguments.folder();
  folder.require_study();
  check_reason(arguments.reason);
  const Allocation allocation(folder, check_key(folder, arguments.key));
  std::vector<std::string> people = allocation.participants();
  if (arguments.participant.empty()) {
    unblind(folder, arguments.key, arguments.reason);
    for (const Path& session : folder.sessions()) BidsExport(session).rewrite_tables();
  } else {
    const auto one = find_participant(people, participant_label(arguments.participant));
    if (!one)
      throw Error("participant {} is not allocated; the study has {}.", arguments.participant,
                  listed(people));
    folder.log(fmt::format("The arm of participant {} was revealed: {:?}", *one, arguments.reason));
    people = {*one};
  }
  fmt::print("participant\tarm\n");
  for (const std::string& person : people)
    fmt::print("{}\t{}\n", person, allocation.arm_of(person).name());
}

Arguments& declare_in_folder(Command command, void (*action)(const Arguments&)) {
  Arguments& arguments = command.runs(action);
  command.option(
      "--data-dir", "DIR", arguments.data_dir,
      fmt::format("The daemon's data folder; by default {}.", SiteConfig().data_dir.string()));
  command.option("--config", "FILE", arguments.config,
                 "The site's settings, which name that folder.");
  return arguments;
}

}  // namespace

void add_study(Command program) {
  Command study = program.subcommand("study", "Check, randomise and unblind a study.");

  Command checking =
      study.subcommand("check", "Read a study file, and say how long each scan must be.");
  Arguments& checked = checking.runs(check);
  checking.option("STUDY", "", checked.file, "The study file.").required();
  add_json_flag(checking, checked.json);

  Command allocating = study.subcommand(
      "allocate",
      "Randomise participants to arms in blocks, and seal the result. Again, it adds more.");
  Arguments& allocated = declare_in_folder(allocating, allocate_people);
  allocating.option("STUDY", "", allocated.file, "The study file.").required();
  allocating.option("--count", "N", allocated.count, "So many participants, numbered from 01 on.")
      .range(1, 10000);
  allocating
      .option("--participants", "A,B", allocated.participants,
              "Their codes, in the order of enrolment.")
      .comma_separated();
  allocating.option("--from", "TABLE", allocated.table,
                    "The same, from the column participant_id.");
  allocating.option("--key", "FILE", allocated.key,
                    "The first time: a new file for the key that unblinds.");

  Command listing = study.subcommand(
      "status", "List the participants. With --json, also the study's log and theirs.");
  add_json_flag(listing, declare_in_folder(listing, status).json);

  Command unblinding = study.subcommand(
      "unblind", "Reveal the arms for good, and complete the dataset. It is logged.");
  Arguments& unblinded = declare_in_folder(unblinding, unblind_study);
  unblinding.option("--key", "FILE", unblinded.key, "The file that `study allocate` wrote.")
      .required();
  unblinding.option("--reason", "TEXT", unblinded.reason, "Why, for the log.").required();
  unblinding.option("--participant", "CODE", unblinded.participant,
                    "Print this one's arm alone, and leave the study blinded.");
}

}  // namespace boldloop::cli
