#include <map>

#include "study/report/report.hpp"
#include "study/report/statistics.hpp"

namespace boldloop {
namespace {

struct Artefacts {
  int volumes = 0;
  int moving = 0;
  int lost = 0;
  std::vector<double> displacements_mm;
  std::vector<double> dvars;

  void add(const v1::Measurement& measured, bool has_begun) {
    const v1::Status status = measured.status();
    if (status == v1::STATUS_WARMING_UP) return;
    ++volumes;
    if (measured.high_motion() || status == v1::STATUS_MOVING) {
      ++moving;
    } else if (status != v1::STATUS_OK && (status != v1::STATUS_NO_BASELINE || has_begun)) {
      ++lost;
    }
    if (measured.motion().has_framewise_displacement_mm())
      displacements_mm.push_back(measured.motion().framewise_displacement_mm());
    if (measured.quality().has_dvars_percent()) dvars.push_back(measured.quality().dvars_percent());
  }
};

}  // namespace

Json artefact_section(const ReportData& data) {
  std::map<std::pair<std::string, std::string>, Artefacts> groups;
  for (const auto& [session, run] : data.counted_runs()) {
    const std::string& arm = data.arm_of(session->opened().participant());
    bool has_begun = false;
    for (const v1::VolumeUpdate& update : run->updates) {
      groups[{arm, update.feedback().condition()}].add(update.measurement(), has_begun);
      has_begun = has_begun || update.measurement().status() == v1::STATUS_OK;
    }
  }
  Json rows = Json::array();
  for (const auto& [key, found] : groups) {
    rows.push_back({{"arm", key.first.empty() ? "all" : key.first},
                    {"condition", key.second.empty() ? "all" : key.second},
                    {"volumes", found.volumes},
                    {"displacement", number_text(Estimate::of(found.displacements_mm).mean)},
                    {"dvars", number_text(Estimate::of(found.dvars).mean)},
                    {"moving", number_text(100.0 * found.moving / found.volumes, 1)},
                    {"lost", number_text(100.0 * found.lost / found.volumes, 1)}});
  }
  return rows;
}

}  // namespace boldloop
