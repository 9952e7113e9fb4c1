#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "base/seal.hpp"
#include "feedback/feedback_maker.hpp"
#include "session/run_clock.hpp"
#include "store/study/study_file.hpp"
#include "study/donors.hpp"
#include "study/participants_table.hpp"
#include "study/report/report.hpp"
#include "study/report/success.hpp"
#include "support.hpp"

namespace boldloop::test {
namespace {

const std::string kStudy = R"(name = "A"
[scanner]
repetition_time_s = 2
[regions.a]
[regions.b]
[signals.a]
kind = "percent_change"
region = "a"
[feedback]
mode = "intermittent"
[conditions.regulate]
[conditions.show]
[protocols.feedback]
first = [{ rest = 20 }]
blocks = [
  { regulate = 6 }, { rest = 6 },
  { show = 2 },
]
repeat = 2
)";

StudyFile study_with(const std::string& old, const std::string& with,
                     const std::string& events = "") {
  const TemporaryFolder folder;
  write_text(folder / "events.tsv", events);
  return read_study_file(
      write_text(folder / "s.toml", boost::replace_first_copy(kStudy, old, with)));
}

/// One signal from -1 to 1, regulated from 0 s on.
Plan plan_for(Arm arm, std::vector<double> yoked, bool down = false) {
  return {.schedule = {{{.name = "rest"},
                        {.name = "up", .role = Condition::Role::regulate, .down = down}},
                       {{1, 0, 100}}},
          .signals = {{.rule = PercentChangeSignal(), .declared_range = {-1, 1}, .range = {-1, 1}}},
          .gives_feedback = true,
          .arm = arm,
          .yoked_values = std::move(yoked)};
}

std::vector<double> sent_for(const Plan& plan, const std::vector<double>& signal) {
  FeedbackMaker maker(plan, 2);
  std::vector<double> sent;
  for (const double value : signal) {
    const Reading reading{.status = std::isnan(value) ? Status::moving : Status::ok,
                          .signals = {value}};
    sent.push_back(maker.next(2.0 * static_cast<double>(sent.size()), reading).value.value_or(-1));
  }
  return sent;
}

}  // namespace

TEST_CASE("every preset loads without a warning") {
  for (const std::string name : {"connectivity", "decnef", "decoder", "region"}) {
    const StudyFile file = read_study_file(Path(BOLDLOOP_SOURCE) / "config" / (name + ".toml"));
    CHECK(file.warnings.empty());
    CHECK(file.settings.protocols_size() >= 2);
  }
}

TEST_CASE("a mistake in a study file is refused with its line") {
  const auto [old, with, line, cause] = GENERATE(table<std::string, std::string, int, std::string>({
      {"mode =", "mdoe =", 10, "no such setting"},
      {"[conditions.show]", "[conditons.show]", 12, "no such setting"},
      {"= 2\n", "= 2000\n", 3, "number from"},
      {"= 2\n", "= '2'\n", 3, "without quotes"},
      {"region = \"a\"", "region = \"c\"", 8, "choices are a, b"},
      {"region = \"a\"", "region = \"a\"\nwindow_s = 20", 9, "no such setting"},
      {"region = \"a\"", "region = \"a\"\nrange = [1, 0]", 9, "lower first"},
      {"[regions.b]", "[regions.b]\nmask = 'b.nii'", 5, "needs either"},
      {"[regions.b]", "[regions.b]\nmask = '{subject}.nii'\nreference = 'r.nii'", 6, "placeholder"},
      {"[regions.b]",
       "[models.m]\nclasses = ['x', 'y']\n[signals.p]\nkind = 'probability'\nclass = 'z'", 9,
       "choices are x, y"},
      {"{ show = 2 }", "{ shwo = 2 }", 17, "no condition"},
      {"{ rest = 20 }", "{ rest = 10 }", 16, "baseline needs 8 s"},
      {"{ rest = 6 }", "{ rest = 4 }", 17, "Wait for longer"},
      {"{ rest = 6 },\n  { show = 2 },", "", 16, "Add a last rest"},
      {"{ regulate = 6 }", "{ rest = 0.5, regulate = 1 }", 16, "covers no volume"},
      {"{ regulate = 6 }", "{ rest = 6 }", 13, "no block"},
      {"repeat = 2", "repeat = 2\nvolumes = 23", 20, "needs 24 volumes"},
      {"repeat = 2", "repeat = 2\nmarkers = true", 13, "one schedule"},
      {"repeat = 2", "repeat = 5000", 16, "at most 5000"},
      {"repeat = 2", "[arms.real]\n[arms.control]", 20, "no control signal"},
      {"repeat = 2", "[arms.real]\n[arms.yoked]\n[allocation]\nblock_size = 3", 22,
       "multiple of 2"},
  }));
  CHECK_THAT(error_of([&, from = old, to = with] { study_with(from, to); }),
             says(fmt::format("s.toml, line {}", line)) && says(cause));
}

TEST_CASE("letter case and an events file give the same schedule as typed blocks") {
  const std::string plain = study_with("name", "name").settings.SerializeAsString();
  CHECK(study_with("mode = \"intermittent\"", "Mode = \"Intermittent\"")
            .settings.SerializeAsString() == plain);
  const std::string events =
      "Onset;Duration;Trial_Type\n34;6;Regulate\n0;20;rest\n20;6;regulate\n26;6;REST\n32;2;"
      "show\n33;0;press\n40;6;rest\n46;2;show\n";
  const std::string blocks = kStudy.substr(kStudy.find("first"));
  CHECK(study_with(blocks, "events = 'events.tsv'", events).settings.SerializeAsString() == plain);
  CHECK_THAT(error_of([&] { study_with(blocks, "events = 'events.tsv'", events + "21;2;show\n"); }),
             says("line 14") && says("overlaps"));
  CHECK_THAT(
      error_of([&] { study_with(blocks, "events = 'events.tsv'", events + ";6;regulate\n"); }),
      says("line 10 of the events"));
}

TEST_CASE("own motion gates a yoked arm, whose short donor is played to and fro") {
  CHECK(sent_for(plan_for(Arm::yoked, {0.1, 0.2, 0.3}), {0, 0, 0, NAN, 0, 0}) ==
        std::vector{0.1, 0.2, 0.3, -1.0, 0.1, 0.2});
}

TEST_CASE("a real arm is scaled, clamped, turned and smoothed") {
  CHECK(sent_for(plan_for(Arm::real, {0}), {0.5, NAN, 3}) == std::vector{0.75, -1.0, 1.0});
  Plan plan = plan_for(Arm::real, {0}, /*down=*/true);
  plan.settings.smoothing_s = 2;
  CHECK(sent_for(plan, {0, -1})[1] == Approx(1 - std::exp(-1) / 2));
}

TEST_CASE("a donor is another participant whose gaps are bridged, or else chance") {
  const v1::Study study = study_with("name", "name").settings;
  const Allocation nobody(StudyFolder("."), std::nullopt);
  std::vector<v1::Participant> people(2);
  for (v1::Participant& person : people) {
    person.set_id(&person == people.data() ? "me" : "other");
    v1::KeptRun& run = *person.add_runs();
    run.mutable_identity()->set_participant(person.id());
    for (const double value : {double{NAN}, 0.2, double{NAN}, 0.6, 0.7}) run.add_values(value);
  }
  v1::RunPlan plan;
  plan.mutable_identity()->set_participant("me");
  v1::RunPlan alone = plan;
  choose_donor(study, nobody, people, plan);
  CHECK(plan.donor().participant() == "other");
  CHECK_THAT(std::vector(plan.yoked_values().begin(), plan.yoked_values().end()),
             Catch::Approx(std::vector{0.4, 0.2, 0.4, 0.6, 0.7}));
  v1::RunPlan longer = alone;
  longer.mutable_identity()->set_protocol("feedback");
  choose_donor(study_with("repeat = 2", "repeat = 7").settings, nobody, people, longer);
  CHECK_FALSE(longer.has_donor());
  choose_donor(study, nobody, {people.front()}, alone);
  CHECK_FALSE(alone.has_donor());
  CHECK(Eigen::ArrayXd::Map(alone.yoked_values().data(), alone.yoked_values_size()).mean() ==
        Approx(0.5).margin(0.05));
}

TEST_CASE("pulses of a running scan are told from a new scan's first") {
  PulseWatch watch;
  CHECK_FALSE(watch.continues_train(300, 20));
  CHECK_FALSE(watch.continues_train(280, 20));
  CHECK(watch.continues_train(260, 20));
  CHECK_FALSE(watch.continues_train(0, 20));
}

TEST_CASE("a seal opens with its key however that is typed, and with no other") {
  const std::string sealed = Seal::from_key("ab12-cd34").close("secret", 64);
  CHECK(Seal::from_key(" AB12 CD34\r\n").open(sealed) == "secret");
  CHECK_FALSE(Seal::from_key("ab12-cd35").open(sealed));
  CHECK(Seal("").close("", 64).size() == sealed.size());
}

TEST_CASE("what a user typed into participants.tsv stays when it is written again") {
  const TemporaryFolder data;
  const StudyFolder folder(data / "data");
  allocate(folder,
           study_with("[feedback]",
                      "[arms.real]\n[arms.yoked]\n[allocation]\nblind = false\n[feedback]"),
           {"01"}, {});
  std::filesystem::create_directories(folder.bids() / "sub-01");
  const std::string typed = "sub-01\tleft\t\"fell\tasleep\nin run \"\"2\"\"\"";
  const Path path = write_text(folder.bids() / "participants.tsv",
                               "participant_id\tarm\tnote (s)\n" + typed + '\n');
  const std::string expected =
      fmt::format("participant_id\tarm_as_typed\tnote (s)\tarm\n{}\t{}\n", typed,
                  Allocation(folder, folder.open_seal()).arm_of("01").name());
  write_participants(folder);
  CHECK(read_file(path, kMegabyte) == expected);
  write_participants(folder);
  CHECK(read_file(path, kMegabyte) == expected);
}

TEST_CASE("a block without a value does not renumber the blocks after it") {
  RunRecord run;
  run.start.set_repetition_time_s(2);
  for (const double value : {1.0, 2.0, 1.0, double{NAN}, 1.0, 4.0}) {
    const bool is_rest = run.updates.size() % 2 == 0;
    v1::Measurement& measured = *run.updates.emplace_back().mutable_measurement();
    measured.set_condition(is_rest ? "rest" : "regulate");
    measured.set_is_rest(is_rest);
    if (std::isnan(value)) continue;
    v1::NamedValue& signal = *measured.add_signals();
    signal.set_name("a");
    signal.set_value(value);
  }
  const Success success = measure_success(study_with("A", "A").settings, run, "a");
  CHECK(success.changes == std::vector<double>{1, 3});
  CHECK(success.regulation - success.rest == Approx(2));
  CHECK(success.blocks == std::vector<std::size_t>{1, 3});
}

TEST_CASE("a run whose head was never followed is not reported as still") {
  const TemporaryFolder data;
  std::filesystem::create_directory(data / "session");
  JournalFile journal(data / "session" / kJournalFileName);
  v1::JournalRecord record;
  record.mutable_run_start()->set_repetition_time_s(2);
  journal.append(record);
  journal.sync();
  const ReportData report = ReportData::read(data / "session");
  Json section = session_section(report, report.sessions.front());
  CHECK(section["runs"][0]["displacement"].get<std::string>() == "n/a");
}

}  // namespace boldloop::test
