#include <algorithm>

#include <nlohmann/json.hpp>

#include "support.hpp"

namespace boldloop::test {
namespace {

/// One letter for each of twelve volumes: its class's initial, or a dot.
std::string labelled(std::string_view events, LabelOptions options = {}, double tr_s = 2) {
  const TemporaryFolder folder;
  options.events_files = {write_text(folder / "events.tsv", events)};
  const LabelledRuns set =
      label_runs({{.info = {.acquisition = {tr_s}}, .volume_count = 12}}, options);
  std::string letters;
  for (const int label : set.labels.front()) letters += label < 0 ? '.' : set.classes[label][0];
  return letters;
}

const std::string kHeader = "onset\tduration\ttrial_type\n";
const std::string kClean = kHeader + "0\t4\ta\n7.5\t4.5\tb\n";

}  // namespace

TEST_CASE("a label covers its onset and not its end") {
  CHECK(labelled(kClean) == "..aa..bb....");
  CHECK(labelled(kClean, {.delay_s = 0}) == "aa..bb......");
  CHECK(labelled(kHeader + "2.1\t1.4\ta\n3.5\t0.7\tb\n", {.delay_s = 0}, 0.7) == "...aab......");
}

TEST_CASE("rest is what no event covers") {
  CHECK(labelled(kClean, {.rest = "rest"}) == "rraarrbbrrrr");
  CHECK(labelled(kClean, {.classes = {"a", "rest"}}) == "rraarr..rrrr");
  CHECK(labelled(kClean + "16\t2\trest\n", {.classes = {"a", "rest"}}) == "..aa......r.");
}

TEST_CASE("classes can be merged") {
  CHECK(labelled(kClean, {.classes = {"b+A", "rest"}}) == "rrbbrrbbrrrr");
  CHECK(labelled(kClean, {.classes = {"a+rest", "b"}}) == "aaaaaabbaaaa");
  CHECK_THAT(error_of([] { labelled(kClean, {.classes = {"a+b", "b"}}); }), says("two classes"));
}

TEST_CASE("events as people save them give the same labels") {
  const std::string text =
      GENERATE("onset,duration,trial_type\r\n0,4,a\r\n7.5,4.5,b",
               "Onset;Duration;Trial Type\n0;4;a\n7,5;4,5;b\n",
               "\ufeffRun 1\n\nonset\tduration\ttrial_type\n\n0\t4\ta\n\t\t\n7.5\t4.5\t b \n",
               "trial_type,onset,duration,note\n\"b\",7.5,4.5,\"x, y\"\na,0,2,\nA,2,2,\n",
               "onset  duration trial_type\n0 4  a\n7.5 4.5 b\nn/a n/a n/a\n",
               "onset\tduration\ttrial_type\n0\t2\ta\n2\t2\t\uff21\n7.5\t4.5\t“b”\n");
  INFO(text);
  CHECK(labelled(text) == labelled(kClean));
}

TEST_CASE("an accent is the same in either case and either composition") {
  const std::string events = kHeader + "0\t2\ta\u00e9\n2\t2\tAE\u0301\n7.5\t4.5\tb\n";
  CHECK(labelled(events) == labelled(kClean));
}

TEST_CASE("unusable events get a message that names the cause") {
  const auto message = [](const std::string& text, const LabelOptions& options = {}) {
    return error_of([&] { labelled(text, options); });
  };
  CHECK_THAT(message(kHeader + "0\t4000\ta\n8000\t4000\tb\n"), says("milliseconds"));
  CHECK_THAT(message(kHeader + "0\t8\ta\n4\t8\tb\n"), says("overlap"));
  CHECK_THAT(message(kClean + "#DIV/0!\t2\ta\n"), says("line 4"));
  CHECK_THAT(message(kClean + "soon\t2\ta\n"), says("line 4"));
  CHECK_THAT(message(kClean + "46158\t2\ta\n"), says("line 4"));
  CHECK_THAT(message(kClean + "16\t2\ta.\n"),
             says(R"(line 4: the labels "a" and "a." may be one)"));
  CHECK_THAT(message(kHeader + "0\t4\t\n"), says("no event has a label"));
  CHECK_THAT(message(kClean + "3\t-2\ta\n"), says("negative"));
  CHECK_THAT(message(kClean + "15\t0\tpress\n"), says("'press' has no volumes"));
  CHECK_THAT(message(kClean, {.classes = {"a", "c"}}), says("The labels are a, b"));
  CHECK_THAT(message(kClean, {.classes = {"a", "A"}}), says("twice"));
  CHECK_THAT(message(kClean + "16\t2\t=1+1\n"), says("plain text"));
  CHECK_THAT(message(kHeader + "0\t4\ta\n"), says("two classes"));
  CHECK_THAT(message("0\t4\ta\n"), says("no header"));
}

TEST_CASE("every real events file reads as its reference says") {
  if (!has_real_data()) return;
  const auto cases = nlohmann::json::parse(read_file(real_data("events/expected.json"), kMegabyte));
  REQUIRE(cases.size() >= 11);
  for (const auto& entry : cases.items()) {
    INFO(entry.key());
    const auto& expected = entry.value();
    const Path path = real_data("events/in") / entry.key();
    if (expected["rows"] == 0) {
      CHECK_THAT(error_of([&] { read_events(path); }), says("no events"));
      continue;
    }
    const bool typed = !expected["trial_type_counts"].empty();
    if (!typed) CHECK_THAT(error_of([&] { read_events(path); }), says("--label-column"));
    const auto events = read_events(path, typed ? "trial_type" : "stim_file");
    CHECK(events.size() == expected["rows"]);
    CHECK(std::ranges::count(events, std::optional<double>(), &Event::onset_s) ==
          expected["na_onsets"]);
    CHECK(std::ranges::count(events, std::optional<double>(), &Event::duration_s) ==
          expected["na_durations"]);
    if (expected["na_onsets"] == 0) {
      const auto [first, last] = std::ranges::minmax(events, {}, &Event::onset_s);
      CHECK(first.onset_s.value_or(0) == Approx(expected["min_onset"].get<double>()));
      CHECK(last.onset_s.value_or(0) == Approx(expected["max_onset"].get<double>()));
    }
    for (const auto& type : expected["trial_type_counts"].items()) {
      CHECK(std::ranges::count(events, type.key(), [](const Event& event) {
              return event.label.value_or("n/a");
            }) == type.value());
    }
  }
}

}  // namespace boldloop::test
