#include "store/study/signal_sections.hpp"

#include <regex>

#include <boost/algorithm/string/replace.hpp>

#include "signal/correlation_signal.hpp"
#include "store/class_names.hpp"
#include "store/classifier_names.hpp"
#include "store/study/names.hpp"

namespace boldloop {
namespace {

constexpr int kMostOfEach = 32;

std::vector<std::string> source_names(const v1::Study& study, bool regions) {
  std::vector<std::string> names;
  for (const v1::Source& source : study.sources()) {
    if (source.is_region() == regions) names.push_back(source.name());
  }
  return names;
}

std::string choose_source(const TomlNode& node, const v1::Study& study, bool region) {
  const std::vector<std::string> names = source_names(study, region);
  if (names.empty())
    node.fail("there is none to name. Add one as [{}.NAME].", region ? "regions" : "models");
  return names[node.choice(names, names.size() == 1 ? std::optional(0) : std::nullopt)];
}

Path path_of(const TomlNode& node) {
  if (boost::ireplace_all_copy(node.text(""), "{participant}", "").find('{') != std::string::npos)
    node.fail("the only placeholder is {{participant}}.");
  return node.path();
}

v1::Source& add_source(const TomlNode& table, v1::Study& study) {
  if (find_named(study.sources(), table.name()) != nullptr)
    table.fail("a region has that name. Choose another.");
  if (study.sources_size() == kMostOfEach)
    table.fail("a study has at most {} models and regions.", kMostOfEach);
  v1::Source& source = *study.add_sources();
  source.set_name(column_name(table));
  return source;
}

void read_decoder(const TomlNode& table, const v1::Study& study, v1::Signal& signal) {
  table.expect({"kind", "model", "class", "range"});
  signal.add_sources(choose_source(table["model"], study, false));
  const bool needs_class = signal.kind() == v1::Signal::KIND_PROBABILITY;
  signal.set_class_name(
      trimmed(table["class"].text(needs_class ? std::nullopt : std::optional(""))));
  if (table["class"]) about(table["class"].place(), [&] { check_plain_name(signal.class_name()); });
  if (const auto& classes = find_named(study.sources(), signal.sources(0))->classes();
      table["class"] && !classes.empty()) {
    signal.set_class_name(classes[table["class"].choice({classes.begin(), classes.end()})]);
  }
}

void read_percent_change(const TomlNode& table, const v1::Study& study, v1::Signal& signal) {
  table.expect({"kind", "region", "minus", "range"});
  signal.add_sources(choose_source(table["region"], study, true));
  if (table["minus"]) signal.add_sources(choose_source(table["minus"], study, true));
}

void read_correlation(const TomlNode& table, const v1::Study& study, v1::Signal& signal) {
  constexpr int kShortestWindow = 6;
  table.expect({"kind", "regions", "window_s", "absolute", "range"});
  for (const TomlNode& region : table["regions"].items())
    signal.add_sources(choose_source(region, study, true));
  if (signal.sources_size() != 2) table["regions"].fail("name two regions, as [\"a\", \"b\"].");
  signal.set_window_s(table["window_s"].number(1, 600, 30));
  signal.set_absolute(table["absolute"].flag(false));
  if (CorrelationSignal::length(signal.window_s(), study.repetition_time_s()) < kShortestWindow) {
    table["window_s"].fail("a correlation needs {} volumes, which is {:g} s.", kShortestWindow,
                           kShortestWindow * study.repetition_time_s());
  }
}

v1::Range range_of(const TomlNode& node, v1::Signal::Kind kind) {
  constexpr double kFarthest = 1e9;
  v1::Range range;
  range.set_high(kind == v1::Signal::KIND_DECISION ? 2 : 1);
  range.set_low(kind == v1::Signal::KIND_PROBABILITY ? 0 : -range.high());
  if (!node) return range;
  const std::vector<TomlNode> ends = node.items();
  if (ends.size() == 2) {
    const bool is_share = kind == v1::Signal::KIND_PROBABILITY;
    range.set_low(ends[0].number(is_share ? 0 : -kFarthest, is_share ? 1 : kFarthest));
    range.set_high(ends[1].number(is_share ? 0 : -kFarthest, is_share ? 1 : kFarthest));
  }
  if (ends.size() != 2 || range.low() >= range.high())
    node.fail("give two numbers, the lower first, as [0, 1].");
  return range;
}

}  // namespace

std::string column_name(const TomlNode& table) {
  constexpr std::size_t kLongest = 40;
  static const std::regex pattern("[A-Za-z][A-Za-z0-9_-]*");
  if (table.name().size() > kLongest || !std::regex_match(table.name(), pattern)) {
    table.fail("use up to {} letters, digits, '_' or '-' for this name, starting with a letter.",
               kLongest);
  }
  return table.name();
}

void read_sources(const TomlNode& file, StudyFile& into) {
  v1::Study& study = into.settings;
  for (const TomlNode& table : file["regions"].entries()) {
    table.expect({"mask", "reference", "template"});
    add_source(table, study).set_is_region(true);
    const int spaces =
        static_cast<int>(bool(table["reference"])) + static_cast<int>(bool(table["template"]));
    if (spaces != (table["mask"] ? 1 : 0)) {
      table.fail("a mask needs either `reference`, the scan that it was drawn on, or `template`.");
    }
    into.files[table.name()] = {path_of(table["mask"]), path_of(table["reference"]),
                                path_of(table["template"])};
  }
  for (const TomlNode& table : file["models"].entries()) {
    table.expect({"file", "classifier", "classes", "within"});
    const std::string within = table["within"] ? choose_source(table["within"], study, true) : "";
    v1::Source& model = add_source(table, study);
    model.set_within(within);
    model.set_classifier(folded(table["classifier"].text(kAutomatic)));
    if (model.classifier() != kAutomatic)
      about(table["classifier"].place(), [&] { parse_classifiers(model.classifier()); });
    for (const TomlNode& name : table["classes"].items()) model.add_classes(trimmed(name.text()));
    into.files[table.name()] = {path_of(table["file"])};
  }
}

void read_signals(const TomlNode& tables, v1::Study& study) {
  for (const TomlNode& table : tables.entries()) {
    table.expect(
        {"kind", "model", "class", "region", "minus", "regions", "window_s", "absolute", "range"});
    if (study.signals_size() == kMostOfEach)
      table.fail("a study has at most {} signals.", kMostOfEach);
    v1::Signal signal;
    signal.set_name(column_name(table));
    signal.set_kind(static_cast<v1::Signal::Kind>(
        table["kind"].choice({"probability", "decision", "percent_change", "correlation"})));
    if (signal.kind() == v1::Signal::KIND_PERCENT_CHANGE) {
      read_percent_change(table, study, signal);
    } else if (signal.kind() == v1::Signal::KIND_CORRELATION) {
      read_correlation(table, study, signal);
    } else {
      read_decoder(table, study, signal);
    }
    if (signal.sources_size() == 2 && signal.sources(0) == signal.sources(1))
      table.fail("it names one region twice. Name two.");
    *signal.mutable_range() = range_of(table["range"], signal.kind());
    *study.add_signals() = std::move(signal);
  }
}

}  // namespace boldloop
