#include "offline/group/group_report.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "render/page.hpp"
#include "render/png.hpp"
#include "store/json_message.hpp"

namespace boldloop {
namespace {

constexpr const char* kLayout = R"html(<!doctype html>
<html lang="en"><meta charset="utf-8"><title>boldloop group</title>
<style>
body { font: 15px/1.4 system-ui, sans-serif; max-width: 1000px; margin: 2em auto; padding: 0 1em }
h2 { margin: 1.5em 0 .3em } h2 small { font-weight: normal } img { width: 100% }
.out { color: #b3261e } li { overflow-wrap: anywhere } figure { margin: .3em 0; font-size: 13px }
svg { width: 100%; height: 50px; background: #f3f3f3; display: block }
polyline, path { fill: none; vector-effect: non-scaling-stroke }
</style>
<h1>{{included}} people in the group</h1>
<ul>{{#excluded}}<li><b class="out">{{person}}</b> {{run}} is left out: {{reason}}{{/excluded}}</ul>
<p>For each person, the template is above and their normalised scan below. Orange is the template's
outline, and blue what was left out of registration. Left is on the left, after any mirroring. The
plots show framewise displacement from 0 to 2 mm, with a line at 0.5.
{{#people}}<h2{{#out}} class="out"{{/out}}>{{name}} <small>{{#out}}left out; {{/out}}similarity {{similarity}}{{#lesion}}, with a lesion{{/lesion}}{{#mirrored}}, mirrored{{/mirrored}}</small></h2>
{{#has_picture}}<img alt="Normalisation of {{name}}" src="{{picture}}">{{/has_picture}}
{{#runs}}<figure><svg viewBox="0 0 {{volumes}} 2" preserveAspectRatio="none"><path d="M0 1.5H{{volumes}}" stroke="#bbb"/>
<polyline points="{{line}}" stroke="{{#bad}}#b3261e{{/bad}}{{^bad}}#4c8ed9{{/bad}}"/></svg><figcaption>{{run}}</figcaption></figure>{{/runs}}
{{/people}}
)html";

Json runs_of(const Database& database, const Database::Entry& entry) {
  Json runs = Json::array();
  for (int i = 0; i < entry.result.runs_size(); ++i) {
    const auto& steps = entry.result.runs(i).framewise_displacement_mm();
    std::string line;
    for (int volume = 0; volume < steps.size(); ++volume)
      line += fmt::format("{},{:.2f} ", volume, 2 - std::min(steps[volume], 2.0F));
    runs.push_back(
        {{"run", database.cohort.data.runs[database.cohort.people[entry.person].runs[i]].name},
         {"volumes", std::max(steps.size(), 1)},
         {"line", line},
         {"bad", !entry.result.runs(i).failure().empty()}});
  }
  return runs;
}

}  // namespace

Json exclusions_of(const Cohort& cohort) {
  Json list = Json::array();
  for (const auto& [person, run, reason] : cohort.excluded)
    list.push_back({{"person", person}, {"run", run}, {"reason", reason}});
  return list;
}

std::string group_page(const Database& database) {
  Json people = Json::array();
  for (const bool out : {true, false}) {
    for (const Database::Entry& entry : database.entries) {
      if (entry.usable.empty() != out) continue;
      const Cohort::Member& person = database.cohort.people[entry.person];
      people.push_back({{"name", person.name},
                        {"out", out},
                        {"similarity", fmt::format("{:.2f}", entry.result.similarity())},
                        {"lesion", !person.job.lesion().empty()},
                        {"mirrored", person.job.mirrored()},
                        {"has_picture", !entry.result.picture().empty()},
                        {"picture", png_data_url(entry.result.picture())},
                        {"runs", runs_of(database, entry)}});
    }
  }
  return render_page(kLayout, {{"included", database.included().size()},
                               {"excluded", exclusions_of(database.cohort)},
                               {"people", people}});
}

}  // namespace boldloop
