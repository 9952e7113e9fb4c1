#include "feedback/processor.hpp"

#include <algorithm>
#include <limits>

#include "models/confusion.hpp"
#include "store/event_plan.hpp"
#include "support.hpp"

namespace boldloop::test {
namespace {

/// What the tests read of a volume's result.
struct Measurement : Decision {
  Status status = Status::missing;
  std::optional<Refusal> refusal;
  std::optional<HeadMotion> motion;
  std::optional<Alignment> alignment;
};

using Results = std::vector<Measurement>;
using Tamper = std::function<void(std::size_t, Image&)>;

Results play(Processor& session, Plan plan, const SimulatedRun& run, const Tamper& tamper = {}) {
  plan.sources = {
      {.kind = DecoderSource{std::make_shared<Model>(trained().model), plan.has_schedule}}};
  session.prepare(std::move(plan));
  session.start_run({run.setup().repetition_time_s});
  Results results;
  for (std::size_t i = 0; i < run.setup().volume_count; ++i) {
    Image image = StoredVolume::as_int16(run.render(i)).decode(run.setup().grid);
    if (tamper) tamper(i, image);
    const Reading reading = session.process(i, std::move(image)).reading;
    results.push_back({reading.value_of(0).decision.value_or(Decision()), reading.status,
                       reading.refusal, reading.tracking.motion});
    if (!reading.rulings.empty()) results.back().alignment = reading.rulings.back().alignment;
  }
  return results;
}

Results play(Processor& session, const SimulatedRun& run, const Tamper& tamper = {}) {
  return play(session, Plan(), run, tamper);
}

/// The status at the end of a short run of this person, which has no source.
Status scan(Processor& session, int person, bool counts = true) {
  const SimulatedRun run(head(person), quick_scan(3, 8));
  session.prepare({});
  session.start_run({run.setup().repetition_time_s});
  Status status = Status::missing;
  for (std::size_t i = 0; i < run.setup().volume_count; ++i)
    status = session.process(i, run.render(i)).reading.status;
  session.end_run(counts);
  return status;
}

Results play(const SimulatedRun& run, const Tamper& tamper = {}) {
  Processor session;
  return play(session, run, tamper);
}

double accuracy(const Results& results, const SimulatedRun& run, std::size_t from = 0) {
  const Labels labels = labels_of(run);
  Confusion confusion(3);
  for (std::size_t i = from; i < labels.size(); ++i) {
    if (labels[i] != kNoLabel) confusion.add(labels[i], results[i].label);
  }
  return confusion.balanced_accuracy();
}

Alignment first_alignment(const Results& results) {
  const auto found =
      std::ranges::find_if(results, [](const auto& m) { return m.alignment.has_value(); });
  REQUIRE(found != results.end());
  return found->alignment.value_or(Alignment());
}

/// Also checks that a refused run has no value at all.
std::optional<Refusal::Cause> refusal_of(const Results& results) {
  const auto& refusal = results.back().refusal;
  if (!refusal) return std::nullopt;
  CHECK(std::ranges::none_of(results, [](const auto& m) { return m.decisions.size() > 0; }));
  return refusal->cause;
}

}  // namespace

TEST_CASE("serving gives the decisions that training saw") {
  const bool has_schedule = GENERATE(false, true);
  const Model& whole = trained().model;
  const Decoder& model = whole.decoder_for(has_schedule);
  REQUIRE(model.recipe.uses_blocks == has_schedule);
  const SimulatedRun run(head(), quick_scan(3));
  LabelledRuns data{.classes = whole.classes, .runs = {run.recorded()}, .labels = {Labels(80, 0)}};
  Plan& plan = data.plans.emplace_back(plan_from_events(data.runs[0], run.events(), 4, ""));
  plan.settings.motion_rule = {0.2, 0.2};  // So that some volumes are left out.
  const std::vector sampled = sample_runs(data.runs, whole.space);
  TrainingSet set{whole.space, whole.classes, {training_run(data, 0, sampled[0])}};
  if (has_schedule) set = set.in_study();
  const std::vector<Matrix> smoothed = set.smoothed(model.smoothing_fwhm_mm);
  const Matrix features =
      Features(set, smoothed, model.recipe).columns(model.selected, model.voxel_scales);

  Eigen::Index row = 0;
  Processor session;
  const Results results = play(session, has_schedule ? plan : Plan(), run);
  CHECK((std::ranges::count(results, Status::moving, &Measurement::status) > 0) == has_schedule);
  for (const Measurement& live : results) {
    if (live.label == kNoLabel) continue;
    const Eigen::VectorXd offline =
        model.head.decide((model.maps * features.row(row++).transpose()).cast<double>());
    CHECK((live.decisions - offline).cwiseAbs().maxCoeff() < 1e-3);
    CHECK(live.probabilities.sum() == Approx(1));
  }
  CHECK(row == features.rows());
  CHECK(row > (has_schedule ? 40 : 70));
}

TEST_CASE("later volumes never change an earlier decision") {
  const SimulatedRun run(head(), quick_scan(3, 40));
  const Results whole = play(run);
  const std::size_t cut = GENERATE(3, 6, 25);
  const Results changed = play(run, [&](std::size_t i, Image& image) {
    if (i >= cut) image.array() *= 1 + 0.02F * Eigen::ArrayXf::Random(image.array().size());
  });
  for (std::size_t i = 0; i < cut; ++i) {
    REQUIRE(whole[i].status == changed[i].status);
    CHECK(whole[i].decisions == changed[i].decisions);
  }
  CHECK(whole.back().decisions != changed.back().decisions);
}

TEST_CASE("unsteady volumes reach neither reference nor baseline") {
  const SimulatedRun run(head(), quick_scan(3, 30));
  const Results usual = play(run);
  const Results brighter = play(run, [](std::size_t i, Image& image) {
    if (i < 2) image.array() *= 1.5F;
  });
  CHECK(usual[0].status == Status::warming_up);
  CHECK(first_alignment(usual).volume >= 4);
  CHECK(usual.back().status == Status::ok);
  CHECK(usual.back().decisions == brighter.back().decisions);
}

TEST_CASE("a session registers again only if the head was repositioned") {
  Processor session;
  CHECK(first_alignment(play(session, SimulatedRun(head(), quick_scan(3, 12)))).registered);
  ScanSetup setup = quick_scan(4);
  setup.gain = 1.7;
  const SimulatedRun brighter(head(), setup);
  const Results kept = play(session, brighter);
  CHECK_FALSE(first_alignment(kept).registered);
  CHECK(first_alignment(kept).gain == Approx(1.7).margin(0.02));
  CHECK(accuracy(kept, brighter) > 0.85);

  setup.position = {{6, -4, 3}, {0.1, 0, -0.1}};
  const SimulatedRun moved(head(), setup);
  const Results again = play(session, moved);
  CHECK(first_alignment(again).registered);
  CHECK(accuracy(again, moved) > 0.85);
}

TEST_CASE("after a jump values are withheld and then right again") {
  ScanSetup setup = quick_scan(3, 120);
  const SimulatedRun run(head(), setup);
  const double jump_mm = GENERATE(2.0, 12.0);
  setup.position.translation_mm.y() = jump_mm;
  const SimulatedRun moved(head(), setup);
  const Results results = play(run, [&](std::size_t i, Image& image) {
    if (i >= 40) image = moved.render(i);
  });
  for (int i = 40; i < 50; ++i) {
    CHECK(results[i].status == Status::recovering);
    CHECK(results[i].label == kNoLabel);
  }
  CHECK(results[50].status == Status::ok);
  CHECK(results[50].motion.value_or(HeadMotion()).translation_mm.y() ==
        Approx(jump_mm).margin(0.6));
  CHECK(accuracy(results, run, 50) > 0.8);
}

TEST_CASE("a global change of signal leaves decisions alone") {
  const SimulatedRun run(head(), quick_scan(3, 40));
  const Results stepped = play(run, [](std::size_t i, Image& image) {
    if (i >= 20) image.array() *= 0.96F;
  });
  REQUIRE(stepped[25].status == Status::ok);
  CHECK((stepped[25].decisions - play(run)[25].decisions).cwiseAbs().maxCoeff() < 0.01);
}

TEST_CASE("a stuck export gives no values") {
  const SimulatedRun run(head(), quick_scan(3, 30));
  const Results results = play(run, [&](std::size_t i, Image& image) {
    if (i >= 20) image = run.render(20);
  });
  CHECK(std::ranges::count(results, Status::bad_volume, &Measurement::status) == 9);
}

TEST_CASE("a slice that stays lost does not end the run") {
  const SimulatedRun run(head(), quick_scan(3, 40));
  const Results results = play(run, [](std::size_t i, Image& image) {
    if (i >= 20) image.array().tail(48 * 54) = std::numeric_limits<float>::quiet_NaN();
  });
  CHECK(results[20].status == Status::bad_volume);
  CHECK(results.back().status == Status::ok);
}

TEST_CASE("one bad volume costs one value") {
  const SimulatedRun run(head(), quick_scan(3, 40));
  const float fill = GENERATE(std::numeric_limits<float>::quiet_NaN(),
                              std::numeric_limits<float>::infinity(), 0.0F, 3e38F, 5000.0F);
  const Results results = play(run, [&](std::size_t i, Image& image) {
    if (i == 20) image.array().head(image.array().size() / 2) = fill;
  });
  CHECK(results[20].label == kNoLabel);
  CHECK(results[21].status == Status::ok);
  CHECK((results.back().decisions - play(run).back().decisions).cwiseAbs().maxCoeff() < 0.15);
}

TEST_CASE("a wild voxel under the model gives no value") {
  const SimulatedRun run(head(), quick_scan(3, 40));
  const Model& model = trained().model;
  Eigen::Index heaviest = 0;
  Matrix(model.unscheduled.effective_maps(*model.space)).row(0).cwiseAbs().maxCoeff(&heaviest);
  const float wild = GENERATE(32767.0F, 4000.0F);
  const Results results = play(run, [&](std::size_t i, Image& image) {
    if (i == 20) image.values[model.space->mask[heaviest]] = wild;
  });
  CHECK(results[20].label == kNoLabel);
  CHECK((results[21].decisions - play(run)[21].decisions).cwiseAbs().maxCoeff() < 0.3);
}

TEST_CASE("a lasting step under the model gets a new baseline") {
  const SimulatedRun run(head(), quick_scan(3, 100));
  const Model& model = trained().model;
  Eigen::Index heaviest = 0;
  Matrix(model.unscheduled.effective_maps(*model.space)).row(0).cwiseAbs().maxCoeff(&heaviest);
  const Results results = play(run, [&](std::size_t i, Image& image) {
    if (i >= 20) image.values[model.space->mask[heaviest]] += 3000;
  });
  CHECK(results[22].status == Status::bad_volume);
  CHECK(results[23].status == Status::recovering);
  CHECK(accuracy(results, run, 32) > 0.7);
}

TEST_CASE("a few voxels that are not numbers change little") {
  const SimulatedRun run(head(), quick_scan(3));
  const Results results = play(run, [](std::size_t i, Image& image) {
    for (std::size_t voxel = i; voxel < image.values.size(); voxel += 5000) {
      image.values[voxel] = std::numeric_limits<float>::quiet_NaN();
    }
  });
  CHECK(accuracy(results, run) > 0.85);
}

TEST_CASE("a scan that does not fit the model is refused with its cause") {
  ScanSetup slab = quick_scan(3, 25);
  slab.grid = centred_grid({48, 54, 14}, {4, 4, 4});
  slab.grid.index_to_world.translation().z() += 22;
  CHECK(refusal_of(play(SimulatedRun(head(), slab))) == Refusal::Cause::field_of_view);
  const SimulatedRun run(head(), quick_scan(3, 25));
  CHECK(refusal_of(play(run, [](std::size_t, Image& image) {
          image.array() = 500 + 50 * Eigen::ArrayXf::Random(image.array().size());
        })) == Refusal::Cause::alignment_failed);
  CHECK(refusal_of(play(run, [](std::size_t i, Image& image) {
          image.array() *= static_cast<float>(1 + i % 2 + i % 3);
        })) == Refusal::Cause::alignment_failed);
}

TEST_CASE("allowing another head covers that head alone") {
  Processor session;
  CHECK_FALSE(session.allow_other_head());
  ScanSetup setup = quick_scan(3, 10);
  CHECK(refusal_of(play(session, SimulatedRun(head(2), setup))) == Refusal::Cause::other_head);
  CHECK(session.allow_other_head());
  setup.position.translation_mm.x() = 7;
  CHECK(play(session, SimulatedRun(head(2), setup)).back().status == Status::ok);
  CHECK(refusal_of(play(session, SimulatedRun(head(3), setup))) == Refusal::Cause::other_head);
}

TEST_CASE("the motion limit rises with a restless head, unless it is fixed") {
  const MotionRule usual = FeedbackSettings().motion_rule;
  CHECK(usual.rejects({.mm = 0.6, .usual_mm = 0.1}));
  CHECK_FALSE(usual.rejects({.mm = 0.4, .usual_mm = 0.01}));
  CHECK_FALSE(usual.rejects({.mm = 0.8, .usual_mm = 0.3}));
  CHECK(usual.rejects({.mm = 1.1, .usual_mm = 0.9}));
  CHECK(MotionRule{0.5, 0.5}.rejects({.mm = 0.6, .usual_mm = 0.9}));
}

TEST_CASE("a session learns its head only from runs that count") {
  Processor session;
  CHECK(scan(session, 2, /*counts=*/false) == Status::ok);
  CHECK(session.head() == nullptr);
  CHECK(scan(session, 1) == Status::ok);
  CHECK(scan(session, 2) == Status::refused);
  CHECK(scan(session, 1) == Status::ok);
  // The fourth run stands in for the second.
  session.forget_run(2);
  CHECK(scan(session, 2) == Status::refused);
  session.forget_run(4);
  CHECK(scan(session, 2) == Status::ok);

  Processor next_day({}, session.head());
  CHECK(scan(next_day, 1) == Status::refused);
  CHECK(scan(next_day, 2) == Status::ok);
}

}  // namespace boldloop::test
