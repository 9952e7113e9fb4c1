#include "samples.hpp"

#include <fmt/core.h>

#include "imaging/nifti_writer.hpp"
#include "store/file_header.hpp"
#include "store/journal_file.hpp"
#include "store/messages.hpp"
#include "store/model_message.hpp"
#include "store/study/study_file.hpp"
#include "study/region_file.hpp"

namespace boldloop::fuzz {
namespace {

std::string two_bytes(std::size_t number) { return to_bytes(number).substr(0, 2); }

std::string padded(std::string text, std::size_t length) {
  text.resize(length);
  return text;
}

std::string csa_field(const std::string& name, const std::vector<std::string>& values) {
  std::string field = padded(name, 76) + to_bytes(values.size()) + to_bytes(77);
  for (const std::string& value : values)
    field += to_bytes(4) + padded(to_bytes(4), 12) + padded(value, 4);
  return field;
}

Image blob(int seed) {
  Image image(Grid{.size = {6, 6, 6}, .index_to_world = Affine(Eigen::Scaling(20.0))});
  for (std::size_t i = 0; i < image.values.size(); ++i) {
    const double from_centre = (image.grid.position_of(i) - image.grid.centre()).norm();
    image.values[i] = static_cast<float>(900 - 9 * from_centre + static_cast<double>(i * seed % 5));
  }
  return image;
}

}  // namespace

std::string dicom_element(std::uint16_t group, std::uint16_t element, std::string_view value) {
  const std::size_t even = value.size() + value.size() % 2;
  return two_bytes(group) + two_bytes(element) + to_bytes(even) + padded(std::string(value), even);
}

std::string mosaic_with(std::string_view header) {
  return dicom_element(0x08, 0x08, R"(ORIGINAL\PRIMARY\M\MOSAIC )") +
         dicom_element(0x18, 0x50, "3 ") + dicom_element(0x18, 0x80, "2000") +
         dicom_element(0x18, 0x1312, "COL ") + dicom_element(0x20, 0x12, "1 ") +
         dicom_element(0x20, 0x32, R"(0\0\0 )") + dicom_element(0x20, 0x37, R"(1\0\0\0\1\0 )") +
         dicom_element(0x28, 0x10, two_bytes(12)) + dicom_element(0x28, 0x11, two_bytes(12)) +
         dicom_element(0x28, 0x30, R"(3\3 )") + dicom_element(0x28, 0x100, two_bytes(16)) +
         dicom_element(0x29, 0x10, "SIEMENS CSA HEADER") + dicom_element(0x29, 0x1010, header) +
         dicom_element(0x29, 0x1020, header) + dicom_element(0x7fe0, 0x10, std::string(288, 1));
}

std::string siemens_sample() {
  return padded("SV10", 16) + csa_field("NumberOfImagesInMosaic", {"4"}) +
         csa_field("SliceNormalVector", {"0", "0", "1"}) +
         csa_field("PhaseEncodingDirectionPositive", {"1"}) +
         "### ASCCONV BEGIN\nlRepetitions = 9\nlContrasts = 2\nalTE[1] = 30000\n"
         "sSliceArray.lSize = 4\n";
}

std::string dicom_sample() { return mosaic_with(siemens_sample()); }

std::string par_sample() {
  std::string text =
      "# === DATA DESCRIPTION FILE V4.2\n. Technique : FEEPI\n. Acquisition nr : 3\n"
      ". Max. number of slices/locations : 2\n. Max. number of dynamics : 2\n"
      ". Repetition time [ms] : 2000\n. Off Centre midslice(ap,fh,rl) [mm] : 0 1.5 0\n";
  for (int i = 0; i < 4; ++i) {
    text += fmt::format("{} 1 {} 1 0 2 {} 16 80 4 4 0 1 1 0 0 0 0 0 0 {} 0 3 0 0 1 0 2 3 3 30\n",
                        1 + i % 2, 1 + i / 2, i, 3 * (i % 2));
  }
  return text + "# === END OF DATA DESCRIPTION FILE\n";
}

std::string vsend_sample() {
  std::string message = padded("ERTI", 8) + to_bytes(4) + padded("1.2.3", 64) + padded("EPI", 64) +
                        padded("3Dt", 272) + padded("int16_t", 16) + padded("\1\1", 36) +
                        to_bytes(4) + to_bytes(4) + to_bytes(3);
  const Eigen::Matrix4f to_world = 3 * Eigen::Matrix4f::Identity();
  message.append(reinterpret_cast<const char*>(to_world.data()), sizeof to_world);
  message += to_bytes(2000) + to_bytes(0) + to_bytes(1) + to_bytes(5);
  return padded(message, 616) + std::string(128, 1);
}

std::string nifti_sample() {
  const TemporaryFolder folder;
  write_nifti(folder / "run.nii", blob(1).grid, std::vector(2, StoredVolume::as_int16(blob(1))),
              {.repetition_time_s = 2});
  return read_file(folder / "run.nii", kMegabyte);
}

std::string events_sample() {
  return "A title\n\nOnset;Duration;trial_type\n0;20,5;faces\n30;20;\"places\"\n60;n/a;n/a\n";
}

std::string study_sample() {
  return R"(name = "A"
scanner = { repetition_time_s = 2, dummy_volumes = 1 }
regions.left = { mask = "left.nii", reference = "scan.nii" }
signals.left = { kind = "percent_change", region = "left", range = [-1, 3] }
feedback = { signal = "left", mode = "continuous" }
conditions.regulate = { cue = "Up" }
protocols.localiser = { blocks = [{ rest = 20 }, { regulate = 20 }], repeat = 2 }
protocols.feedback = { markers = true }
)";
}

std::string model_sample() {
  const Decoder decoder{.smoothing_fwhm_mm = 6,
                        .selected = {0},
                        .voxel_scales = Eigen::ArrayXf::Ones(1),
                        .maps = Matrix::Ones(1, 1).sparseView(),
                        .map_spreads = Eigen::ArrayXd::Ones(1),
                        .head = {.biases = Eigen::VectorXd::Zero(1)}};
  const Model model{
      .target = "mean", .target_range = {0, 1}, .unscheduled = decoder, .scheduled = decoder};
  ModelSpace space{blob(1), {0}};
  space.group = GroupSpace{.unseen = {1}};
  space.adaptation = std::make_shared<Adaptation>(Adaptation{.scan = blob(2), .lesion = {2}});
  return to_message(model.in(std::move(space))).SerializeAsString();
}

std::string region_file() { return make_region_file({blob(1), {0}}, {}).bytes; }

std::string journal_sample() {
  const TemporaryFolder folder;
  write_file_atomically(folder / "study.toml", study_sample());
  std::vector<v1::JournalRecord> records(5);
  *records[0].mutable_session_opened()->mutable_settings() =
      read_study_file(folder / "study.toml").settings;
  v1::RunPlan& plan = *records[1].mutable_run_plan();
  plan.mutable_identity()->set_protocol("feedback");
  plan.mutable_identity()->set_kind(v1::Protocol::KIND_FEEDBACK);
  v1::SourceStatus& source = *plan.add_sources();
  source.set_name("left");
  source.set_is_region(true);
  source.set_hash("region");
  plan.add_ranges()->set_high(3);
  plan.add_yoked_values(0.5);
  *records[2].mutable_run_start() =
      to_message(RunInfo{.grid = blob(1).grid, .acquisition = {.repetition_time_s = 2}});
  records[3].mutable_trigger();
  records[4].mutable_marker()->set_condition("regulate");
  for (std::uint32_t number = 0; number < 6; ++number) {
    *records.emplace_back().mutable_volume() = to_message(
        NumberedVolume{number, StoredVolume::as_int16(blob(1 + static_cast<int>(number)))});
    records.emplace_back().mutable_update()->set_volume(number);
  }
  records.emplace_back().mutable_gap()->set_next_volume(8);
  records.emplace_back().mutable_shown()->set_volume(4);
  records.emplace_back().mutable_run_ended()->set_outcome(v1::RUN_OUTCOME_COMPLETE);
  std::string bytes;
  for (const v1::JournalRecord& record : records)
    bytes += two_bytes(record.ByteSizeLong()) + record.SerializeAsString();
  return bytes;
}

}  // namespace boldloop::fuzz
