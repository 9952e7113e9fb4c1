#include <random>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "doctor/checks.hpp"
#include "feedback/processor.hpp"
#include "imaging/masks.hpp"
#include "offline/simulated_run.hpp"

namespace boldloop::doctor {
namespace {

struct Times {
  double alignment_s = 0;
  double volume_s = 0;
};

/// On a still run that is made of the source's own reference, with a little noise.
Times time_source(const Source& source, double tr_s) {
  constexpr int kTimedVolumes = 20;
  const ModelSpace& space = *source.space();
  const Image& head = space.adaptation ? space.adaptation->scan : space.reference;
  Acquisition acquisition = space.acquisitions.empty() ? Acquisition() : space.acquisitions.back();
  acquisition.repetition_time_s = tr_s;
  Processor processor;
  processor.prepare({.sources = {source}, .measures_quality = true});
  processor.start_run(acquisition);
  std::minstd_rand random(1);  // NOLINT(cert-msc51-cpp): any noise will do.
  std::uniform_real_distribution<float> noise(0.995F, 1.005F);
  Times times;
  for (int number = 0, timed = 0; timed < kTimedVolumes; ++number) {
    Image volume = head;
    for (float& value : volume.values) value *= noise(random);
    const auto start = Clock::now();
    const Reading measured = processor.process(number, std::move(volume)).reading;
    if (measured.refusal)
      throw Error("a model or region refuses its own reference: {}", measured.refusal->reason);
    if (!measured.rulings.empty()) {
      times.alignment_s = seconds_since(start);
    } else if (measured.status != Status::warming_up) {
      times.volume_s += seconds_since(start) / kTimedVolumes;
      ++timed;
    }
  }
  return times;
}

Finding examine(const Examination& exam) {
  constexpr double kLongAlignmentS = 15;
  std::vector<Source> sources = exam.sources;
  if (sources.empty()) {
    const Image head = SimulatedRun(std::make_shared<SimulatedHead>(1), {}).render(10);
    sources.push_back(
        {.kind = RegionSource{std::make_shared<ModelSpace>(ModelSpace{head, brain_mask(head)})}});
  }
  const double tr_s = exam.assumed_tr_s();
  Times total;
  for (const Source& source : sources) {
    const Times own = time_source(source, tr_s);
    total.alignment_s += own.alignment_s;
    total.volume_s += own.volume_s;
  }
  const std::string text =
      fmt::format("{} takes {:.1f} ms of {} TR of {:g} s, and aligning {:.1f} s",
                  exam.sources.empty() ? "a simulated volume" : "a volume", 1000 * total.volume_s,
                  exam.repetition_time_s ? "the" : "an assumed", tr_s, total.alignment_s);
  constexpr const char* kRemedy = "Close other programs, or use a faster machine.";
  if (total.volume_s > tr_s / 2) throw Error("{}. {}", text, kRemedy);
  if (total.volume_s > tr_s / 10 || total.alignment_s > kLongAlignmentS)
    return warning("{}. {}", text, kRemedy);
  return ok("{}", text);
}

}  // namespace

void check_speed(const Examination& exam) {
  exam.check("Speed", [&] { return examine(exam); });
}

}  // namespace boldloop::doctor
