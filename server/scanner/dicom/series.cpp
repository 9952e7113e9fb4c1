#include "scanner/dicom/series.hpp"

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>

#include "base/hash.hpp"

namespace boldloop::dicom {
namespace {

using boost::icontains;

/// XA keeps Siemens's own image type in a private tag.
bool is_of_type(const Item& file, std::initializer_list<std::string_view> words) {
  const Item frame = file[kFrameGroups][kXaImageGroup];
  return std::ranges::any_of(words, [&](std::string_view word) {
    return file.has_word(kImageType, word) || file.has_word(kXaImageType, word) ||
           frame.has_word(kXaImageType, word);
  });
}

bool is_echo_planar(const Item& file) {
  if (const std::string stated = file.text(kEchoPlanar); !stated.empty()) return stated == "YES";
  return file.has_word(kScanningSequence, "EP") || icontains(file.text(kPhilipsTechnique), "EPI") ||
         icontains(file.text(kSequenceName), "EPI") || file.text(kScanningSequence).empty() ||
         (file.has_word(kScanningSequence, "RM") && icontains(file.text(kGeSequence), "epi"));
}

std::string doubt_about(const Item& file, std::uint32_t planned_volumes) {
  constexpr std::uint32_t kLongestFieldMap = 10;
  const bool spin_echo = file.has_word(kScanningSequence, "SE") ||
                         file.text(kEchoPulseSequence) == "SPIN" ||
                         icontains(file.text(kSequenceName), "epse");
  if (icontains(file.text(kSeriesDescription), "SBRef") ||
      icontains(file.text(kImageComments), "Single-band reference")) {
    return "a single-band reference";
  }
  if (is_of_type(file, {"DIFFUSION"})) return "a diffusion scan";
  if (spin_echo && planned_volumes > 0 && planned_volumes <= kLongestFieldMap)
    return "a spin-echo field map";
  return planned_volumes == 1 ? "a single volume" : "";
}

void require_known_ge_sequence(const Item& file) {
  const std::string sequence = file.text(kGeSequence);
  if (icontains(sequence, "pepolar")) {
    throw Unusable(
        "GE's epi_pepolar flips volumes without saying so. Use epiRT or the product EPI.");
  }
  if (icontains(sequence, "me") && file.count(kGeResearchEchoes) > 1 &&
      file.count(kGeEchoes) <= 1) {
    throw Unusable("this GE sequence labels every echo as the first. Use a single echo.");
  }
  if (const int slices = file.count(kGeSlices);
      slices > 0 && file.count(kInStackPosition) > slices) {
    throw Unusable(
        "it has more slices than its header says. Switch slice interpolation (ZIP) off.");
  }
}

/// The standard gives only the axis. Of the vendors, only Siemens's polarity is read.
void read_phase_encoding(const Item& file, Series& series) {
  const auto group = [&](Tag tag) {
    const Item own = file[kFrameGroups][tag];
    const Item either = own ? own : file[kSharedGroups][tag];
    return either ? either : file;
  };
  const std::string axis = group(kFieldOfViewGroup).text(kPhaseEncodingAxis);
  const std::vector<double> directions = group(kOrientationGroup).numbers(kOrientation);
  if (directions.size() != 6 || (axis != "ROW" && !axis.starts_with("COL"))) return;
  std::optional<double> positive = group(kXaImageGroup).number(kXaPhasePositive);
  const auto stated =
      csa_numbers(file.bytes(kSiemensImageHeader), "PhaseEncodingDirectionPositive");
  if (!stated.empty()) positive = stated[0];
  const Vec3 lps = Vec3(&directions[axis == "ROW" ? 0 : 3]).normalized() * (positive == 0 ? -1 : 1);
  if (!lps.allFinite()) return;
  series.phase_encoding = lps.cwiseProduct(Vec3(-1, -1, 1));
  series.has_polarity = positive.has_value();
}

}  // namespace

void require_original_epi(const Item& file) {
  if (is_of_type(file, {"MOCO"}) || icontains(file.text(kSeriesDescription), "MoCoSeries")) {
    throw Unusable("a motion-corrected copy. The original series is the one to export.");
  }
  if (is_of_type(file, {"DERIVED"})) throw Unusable("images derived from another series.");
  const std::string component = file.text(kComplexComponent);
  if (is_of_type(file, {"P", "PHASE", "PHASE MAP", "R", "REAL", "I", "IMAGINARY"}) ||
      file.count(kGeComponent) != 0 ||
      !(component.empty() || component == "MAGNITUDE" || component == "MIXED")) {
    throw Unusable("phase or complex images, not magnitude.");
  }
  if (is_of_type(file, {"LOCALIZER"}) || !is_echo_planar(file)) {
    throw Unusable("not EPI; a localiser, anatomical scan or field map.");
  }
  require_known_ge_sequence(file);
}

Series series_of(const Item& file, const SiemensProtocol& protocol) {
  Series series{.number = file.count(kSeriesNumber),
                .echoes = std::clamp(file.count(kGeEchoes), 1, 32)};
  const std::string study = file.text(kStudyUid);
  series.study = study_token(study);
  std::string identity = file.text(kSeriesUid);
  // XA's interoperability export gives volume v of series s a new UID, and the number 1000 s + v.
  if (file.has_word(kImageType, "MFSPLIT")) {
    const int volume = file.count(kAcquisitionNumber);
    series.number =
        (series.number > 1000 ? series.number - volume + 1 : series.number * 1000) / 1000;
    identity = file.text(kSeriesDate) + file.text(kSeriesTime);
  }
  series.key = hash_hex(fmt::format("{}/{}/{}", study, series.number, identity));

  const Item timing = file[kSharedGroups][kTimingGroup] ? file[kSharedGroups][kTimingGroup]
                                                        : file[kFrameGroups][kTimingGroup];
  const double tr_ms =
      timing.number(kRepetitionTime).value_or(file.number(kRepetitionTime).value_or(0));
  series.repetition_time_s = tr_ms / 1000;
  if (icontains(file.text(kGeSequence), "epiRT")) {
    series.repetition_time_s += std::max(file.number(kGeGroupDelay).value_or(0), 0.0);
  }
  const bool planar = file.text(kAcquisitionType) != "3D";
  // In 3D EPI the tag gives the time between excitations, not between volumes.
  if (!planar && tr_ms < 200) series.repetition_time_s = 0;

  series.slices_per_volume = std::max({file.count(kGeSlices), file.count(kPhilipsSlices),
                                       planar ? protocol.count("sSliceArray.lSize") : 0});
  series.planned_volumes =
      protocol.exists() ? protocol.count("lRepetitions") + 1
                        : std::max(file.count(kTemporalPositions), file.count(kPhilipsDynamics));
  read_phase_encoding(file, series);
  series.doubt = doubt_about(file, series.planned_volumes);
  return series;
}

}  // namespace boldloop::dicom
