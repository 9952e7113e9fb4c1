#include <numeric>

#include <fmt/core.h>

#include "offline/evaluation_report.hpp"
#include "offline/weight_images.hpp"
#include "render/page.hpp"
#include "render/picture.hpp"
#include "store/json_message.hpp"

namespace boldloop {
namespace {

constexpr const char* kLayout = R"html(<!doctype html>
<html lang="en"><meta charset="utf-8"><title>boldloop evaluation</title>
<style>
body { font: 15px/1.4 system-ui, sans-serif; max-width: 1000px; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; margin: 1em 0 } h2 { margin-top: 2em }
th, td { padding: .25em .6em; text-align: right; border-bottom: 1px solid #ddd }
th:first-child, td:first-child, .text { text-align: left } code { font-size: 12px }
.row { display: flex; flex-wrap: wrap; gap: 2em; align-items: center }
.alarm { color: #b3261e; font-weight: bold } figure { margin: 1em 0 }
img { max-width: 100%; min-height: 120px } svg text { font-size: 5px }
</style>
<h1>Live balanced accuracy</h1>
<p>Each {{left_out}} was left out in turn and decoded as the daemon would. Chance is {{chance}}.
"In a study" is what a participant gets, with the run's events as the schedule. All other figures are of
<code>decode</code> and <code>serve --model</code>, which know no schedule.
{{#motion_only}}<span{{#above_chance}} class="alarm"{{/above_chance}}>Head motion alone scores
{{balanced_accuracy}} (p = {{p_value}}){{#above_chance}}: a decoder may be reading motion{{/above_chance}}.</span>{{/motion_only}}
<table><tr><th>Classifier<th>In a study<th>Without a schedule<th class="text">95% interval, and chance<th>AUC<th>p<th>Lag (volumes)
{{#classifiers}}<tr><td>{{classifier}}<td>{{in_study}}<td>{{balanced_accuracy}}<td class="text">
<svg width="240" height="14" viewBox="0 0 1 1" preserveAspectRatio="none">
<rect width="1" height="1" fill="#eee"/><rect x="{{low}}" width="{{width}}" y=".25" height=".5" fill="#4c8ed9"/>
<rect x="{{balanced_accuracy}}" width=".008" height="1"/><rect x="{{chance}}" width=".006" height="1" fill="#b3261e"/></svg>
{{low}} to {{high}}<td>{{auc}}<td>{{p_value}}<td>{{lag_volumes}}{{/classifiers}}</table>
{{#classifiers}}<h2>{{classifier}}</h2>
<div class="row"><table><caption>True class down, decoded class across</caption>
<tr><th>{{#classes}}<th>{{.}}{{/classes}}<th>none
{{#rows}}<tr><th>{{name}}{{#cells}}<td style="background: rgba(76, 142, 217, {{share}})">{{count}}{{/cells}}{{/rows}}</table>
<svg width="260" viewBox="-10 -4 114 116"><path d="M0 0V100H100V0zM0 100L100 0" fill="none" stroke="#bbb" stroke-width=".4"/>
{{#roc}}<polyline points="{{line}}" fill="none" stroke="hsl({{hue}} 70% 42%)" stroke-width=".9"/>{{/roc}}
<text x="50" y="109" text-anchor="middle">false positive rate, 0 to 1</text>
<text transform="translate(-4 50) rotate(-90)" text-anchor="middle">true positive rate, 0 to 1</text></svg>
<div>{{#roc}}<div style="color: hsl({{hue}} 70% 35%)">{{class}}: AUC {{auc}}</div>{{/roc}}</div></div>
<table><tr><th>Left out<th>In a study<th>Without a schedule<th class="text">Chosen from the rest
{{#folds}}<tr><td>{{held_out}}<td>{{in_study}}<td>{{balanced_accuracy}}<td class="text"><code>{{options}}</code>{{/folds}}</table>
{{#maps}}<figure><img alt="Weights: {{name}}" src="{{picture}}"><figcaption>Weights: {{name}}</figcaption></figure>{{/maps}}
{{/classifiers}}
<p>Weights are those of the last fold, on its reference image: warm for, cool against; the person's
left is on the left. They show what a classifier uses, which is not where the brain is active.
)html";

constexpr std::size_t kMostMaps = 8;

void add_plots(const Json& classes, Json& result) {
  const auto [low, high] = result["interval"].get<std::array<double, 2>>();
  result.update({{"low", low}, {"high", high}, {"width", high - low}});
  for (std::size_t label = 0; label < classes.size(); ++label) {
    const auto counts = result["confusion"][label].get<std::vector<int>>();
    const double total = std::max(std::reduce(counts.begin(), counts.end()), 1);
    Json cells;
    for (const int count : counts) cells.push_back({{"count", count}, {"share", count / total}});
    result["rows"].push_back({{"name", classes[label]}, {"cells", cells}});
    Json& roc = result["roc"][label];
    std::string line;
    for (const auto& [x, y] : roc["points"].get<std::vector<std::array<double, 2>>>())
      line += fmt::format("{:.1f},{:.1f} ", 100 * x, 100 - 100 * y);
    roc.update({{"line", line}, {"hue", 20 + 360 * label / classes.size()}, {"points", nullptr}});
  }
}

}  // namespace

std::string evaluation_page(const Evaluation& evaluation, Json summary) {
  for (std::size_t i = 0; i < evaluation.classifiers.size(); ++i) {
    Json& result = summary["classifiers"][i];
    add_plots(summary["classes"], result);
    if (result.contains("seconds"))
      result["classifier"] = fmt::format("{}, {}", result["classifier"].get<std::string>(),
                                         result["strategy"].get<std::string>());
    const DecoderSource source{evaluation.classifiers[i].model};
    const Model& model = *source.model;
    const std::vector<std::string> names = map_names(source);
    const std::vector<Image> images = weight_images(source);
    for (std::size_t map = 0; map < std::min(names.size(), kMostMaps); ++map) {
      result["maps"].push_back({{"name", names[map]},
                                {"picture", overlay_picture(model.space->reference, images[map])}});
    }
  }
  return render_page(kLayout, summary);
}

}  // namespace boldloop
