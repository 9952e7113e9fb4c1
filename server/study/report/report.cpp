#include "study/report/report.hpp"

#include <map>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/progress.hpp"
#include "base/version.hpp"
#include "render/page.hpp"
#include "store/study/plan_message.hpp"
#include "study/roster.hpp"

namespace boldloop {
namespace {

constexpr const char* kLayout = R"html(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{{title}}</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; max-width: 1000px; margin: 2em auto; padding: 0 1em; color: #1c1c1c }
h2 { margin-top: 2em; border-bottom: 2px solid #ddd } h4 { margin: 1.5em 0 .3em }
table { border-collapse: collapse; margin: 1em 0; font-size: 14px } caption { text-align: left; color: #555 }
th, td { padding: .25em .6em; text-align: left; vertical-align: top; border-bottom: 1px solid #ddd; font-variant-numeric: tabular-nums }
.note { background: #fff4d6; padding: .6em 1em; border-radius: 6px } .alarm { color: #b3261e } .quiet { color: #666 }
figure { margin: .6em 0 } img { width: 100%; max-width: 816px; display: block } figcaption { font-size: 13px; color: #555 }
.plot figcaption { margin-left: 64px } .plot span { margin-right: 1em; white-space: nowrap }
.plot i { display: inline-block; width: 14px; height: 9px; margin-right: .4em }
summary { font-size: 18px; font-weight: 600; cursor: pointer; margin-top: .8em } li { overflow-wrap: anywhere }
</style>
<h1>{{title}}</h1>
<p class="quiet">{{scope}} Made {{made}} by boldloop {{version}}.
{{#blinded}}<p class="note">The study is blinded. Arms, signals and feedback values appear after <code>study unblind</code>.{{/blinded}}
{{#has_success}}<h2>Regulation success</h2>
<p>Each block's mean less that of the rest before it (once the last block's response has passed), in the participant's own signal and its own
units, whatever their arm. Where down is the aim, the sign is turned. Brackets hold 95% intervals.
{{#versions}}<p class="note">These runs were computed by different versions of boldloop ({{versions}}), whose baselines and scales may differ;
see Methods. A change from run to run may come from that, and not from the participant.{{/versions}}
{{#success}}<h3>{{signal}}, in {{unit}}</h3>{{{across}}}{{{within}}}
<table><caption>Means over participants</caption><tr><th>Runs<th>Arm<th>People<th>Success<th>Gain from run to run<th>Real less this arm<th>p (Welch)
{{#groups}}<tr><td>{{kind}}<td>{{arm}}<td>{{people}}<td>{{success}}<td>{{gain}}<td>{{difference}}<td>{{p}}{{/groups}}</table>
<details{{#is_small}} open{{/is_small}}><summary style="font-size: 15px">Each run</summary>
<table><tr><th>Participant<th>Arm<th>Run<th>Blocks<th>Rest<th>Regulation<th>Success<th>Alarms
{{#runs}}<tr><td>{{participant}}<td>{{arm}}<td>{{run}}<td>{{blocks}}<td>{{rest}}<td>{{regulation}}<td>{{success}}<td class="alarm">{{alarms}}{{/runs}}</table></details>{{/success}}{{/has_success}}
<h2>Motion and artefacts</h2>
<table><tr><th>Arm<th>Condition<th>Volumes<th>Mean displacement (mm)<th>Mean DVARS (%)<th>High motion (%)<th>Otherwise lost (%)
{{#artefacts}}<tr><td>{{arm}}<td>{{condition}}<td>{{volumes}}<td>{{displacement}}<td>{{dvars}}<td>{{moving}}<td>{{lost}}{{/artefacts}}</table>
<h2>Sessions</h2>
{{#sessions}}<details{{#is_small}} open{{/is_small}}><summary>{{heading}}</summary>
<table><tr><th>Run<th>Protocol<th>Outcome<th>Volumes<th>Values (shown)<th>Mean FD (mm)<th>tSNR<th>r with FD<th>r with global<th>Latency, median and p99 (ms)
{{#runs}}<tr><td>{{ordinal}}<td>{{protocol}}<td>{{outcome}}<td>{{volumes}}<td>{{values}}<td>{{displacement}}<td>{{tsnr}}<td>{{with_motion}}<td>{{with_global}}<td>{{latency}}{{/runs}}</table>
{{#pictures}}<figure><img alt="{{caption}}" src="{{url}}"><figcaption>{{caption}}</figcaption></figure>{{/pictures}}
{{#runs}}<h4>Run {{ordinal}}: {{protocol}}</h4>{{#notes}}<div class="quiet">{{.}}</div>{{/notes}}{{#alarms}}<div class="alarm">{{.}}</div>{{/alarms}}{{#plots}}{{{.}}}{{/plots}}{{/runs}}
</details>{{/sessions}}
{{#is_study}}<h2>Methods</h2><p id="methods">{{methods}}
<table><caption>Denoising steps (Heunis et al. 2020, doi:10.1002/hbm.25010)</caption>{{#denoising}}<tr><th>{{step}}<td>{{text}}{{/denoising}}</table>
<h2>CRED-nf checklist</h2><p class="quiet">Ros et al. 2020, doi:10.1093/brain/awaa009. What only the authors can know comes from [report] in the study file.
<table>{{#checklist}}<tr><th>{{item}}<td>{{topic}}<td{{#is_open}} class="alarm"{{/is_open}}>{{text}}{{/checklist}}</table>
<h2>Log</h2><ul>{{#log}}<li>{{.}}{{/log}}</ul>{{/is_study}}
)html";

/// The versions that computed the runs' signals, if there is more than one.
Json mixed_versions(const ReportData& data) {
  std::set<std::string> versions;
  for (const auto& [session, run] : data.counted_runs()) {
    if (!has_signals(run->plan.identity().kind())) continue;
    // A session that is resumed after an upgrade has runs of both versions.
    const std::string& own = run->plan.software_version();
    versions.insert(own.empty() ? session->opened().software_version() : own);
  }
  return versions.size() > 1 ? Json(fmt::to_string(fmt::join(versions, ", "))) : Json(false);
}

/// The study's own entries, and those of the participants in the report.
std::vector<std::string> log_of(const ReportData& data) {
  std::vector<std::string> lines = data.folder.history();
  for (const v1::Participant& person : Roster(data.folder).all()) {
    const auto is_theirs = [&](const SessionRecord& session) {
      return session.opened().participant() == person.id();
    };
    if (std::ranges::none_of(data.sessions, is_theirs)) continue;
    for (const v1::Change& change : person.changes())
      lines.push_back(fmt::format("{}, participant {}: {}", time_text(change.unix_ns()),
                                  person.id(), change.text()));
  }
  std::multimap<std::string, std::string> by_time;
  for (const std::string& line : lines) by_time.emplace(line.substr(0, line.find(',')), line);
  std::ranges::copy(std::views::values(by_time), lines.begin());
  return lines;
}

}  // namespace

ReportData ReportData::read(const Path& path, const std::vector<std::string>& without) {
  if (!std::filesystem::is_directory(path))
    throw Error("{}: not a folder. Give a session's folder, or the data folder.", path.string());
  const bool is_session = std::filesystem::exists(path / kJournalFileName);
  const StudyFolder folder = is_session ? StudyFolder::around(path) : StudyFolder(path);
  const std::optional<Seal> seal = folder.open_seal();
  ReportData data{.folder = folder, .allocation = Allocation(folder, seal)};
  const std::vector<Path> sessions = is_session ? std::vector{path} : folder.sessions();
  if (sessions.empty())
    throw Error("{}: it holds no session. Give a session's folder, or the data folder.",
                path.string());
  Progress progress("Reading sessions", sessions.size());
  for (const Path& session : sessions) {
    data.is_blinded = data.sessions.emplace_back(session / kJournalFileName, seal).is_blinded() ||
                      data.is_blinded;
    progress.advance();
  }
  for (const std::string& typed : without) {
    const auto is_theirs = [&](const SessionRecord& one) {
      return !one.opened().participant().empty() &&
             find_participant({one.opened().participant()}, participant_label(typed));
    };
    if (std::erase_if(data.sessions, is_theirs) == 0 || data.sessions.empty())
      throw Error("participant {} has no session here, or has the only ones. Check --without.",
                  typed);
    data.without.push_back(participant_label(typed));
  }
  std::ranges::sort(data.sessions, {}, &SessionRecord::opened_unix_ns);
  return data;
}

std::vector<std::pair<const SessionRecord*, const RunRecord*>> ReportData::counted_runs() const {
  std::vector<std::pair<const SessionRecord*, const RunRecord*>> runs;
  for (const SessionRecord& session : sessions) {
    for (const RunRecord& run : session.runs()) {
      if (run.counts() &&
          (study().name().empty() || run.plan.identity().kind() != v1::Protocol::KIND_UNPLANNED))
        runs.emplace_back(&session, &run);
    }
  }
  return runs;
}

std::string report_page(const ReportData& data) {
  const bool is_study = !data.study().name().empty();
  Json content{
      {"title", is_study ? data.study().name() : "boldloop report"},
      {"scope", fmt::format("Sessions: {}. Runs that count: {}.{}", data.sessions.size(),
                            data.counted_runs().size(),
                            data.without.empty() ? ""
                                                 : fmt::format(" Participants left out: {}.",
                                                               fmt::join(data.without, ", ")))},
      {"made", time_text(unix_now_ns())},
      {"version", software_version()},
      {"blinded", data.is_blinded},
      {"is_study", is_study},
      {"is_small", data.sessions.size() == 1},
      {"artefacts", artefact_section(data)}};
  Progress progress("Drawing sessions", data.sessions.size());
  for (const SessionRecord& session : data.sessions) {
    content["sessions"].push_back(session_section(data, session));
    progress.advance();
  }
  if (is_study) {
    const Json success = success_section(data);
    content.update({{"success", success},
                    {"has_success", !success.empty()},
                    {"versions", mixed_versions(data)},
                    {"methods", methods_paragraph(data)},
                    {"denoising", denoising_section(data)},
                    {"checklist", checklist_section(data)},
                    {"log", log_of(data)}});
  }
  return render_page(kLayout, content);
}

}  // namespace boldloop
