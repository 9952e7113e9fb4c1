#include "store/sidecar.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "store/bids.hpp"
#include "store/json_message.hpp"

namespace boldloop {
namespace {

constexpr std::size_t kMaxSidecarBytes = 16 * kMegabyte;
constexpr std::string_view kAxes = "ijk";

void read_phase_encoding(const Path& file, const Json& sidecar, const Grid& grid,
                         Acquisition& into) {
  for (const char* key : {"PhaseEncodingAxis", "PhaseEncodingDirection"}) {
    const std::string text =
        folded(sidecar.value(key, Json()).is_null() ? "" : sidecar[key].get<std::string>());
    if (text.empty() || text == "n/a") continue;
    // Older converters wrote x, y and z for the same three axes.
    const std::size_t axis = std::string_view("ijkxyz").find(text[0]);
    if (axis == std::string::npos || (text.size() > 1 && text.substr(1) != "-")) {
      log::warning(
          "{}: its {} is {:?}, not i, j or k with or without a minus, so it cannot be compared.",
          file.string(), key, text);
      into.phase_encoding.setZero();
      continue;
    }
    into.phase_encoding =
        grid.index_to_world.linear().col(static_cast<int>(axis % 3)).normalized() *
        (text.size() > 1 ? -1 : 1);
    into.has_polarity = key == std::string_view("PhaseEncodingDirection");
  }
}

void read_one(const Path& file, const Grid& grid, Acquisition& into) {
  try {
    const Json sidecar = Json::parse(read_file(file, kMaxSidecarBytes));
    into.repetition_time_s = sidecar.value("RepetitionTime", into.repetition_time_s);
    if (const Json echo = sidecar.value("EchoTime", Json()); echo.is_number() && echo > 0) {
      // No EPI has an echo time of a second, so such a number is in milliseconds.
      into.echo_time_ms = echo.get<double>() * (echo < 1 ? 1000 : 1);
    }
    read_phase_encoding(file, sidecar, grid, into);
  } catch (const Json::exception& error) {
    throw Error(
        "{}: not JSON with RepetitionTime as a number and PhaseEncodingDirection as text ({}). "
        "Correct the file.",
        file.string(), error.what());
  }
}

/// What a study wrote into the run's own sidecar. It is empty for any other run.
Json neurofeedback_record(const Path& run) {
  const Path path = own_sidecar(run);
  if (!std::filesystem::is_regular_file(path)) return Json::object();
  Json sidecar = Json::parse(read_file(path, kMaxSidecarBytes), nullptr, false);
  return sidecar.is_object() && sidecar["Neurofeedback"].is_object() ? sidecar["Neurofeedback"]
                                                                     : Json::object();
}

}  // namespace

Acquisition read_sidecars(const Path& run, const Grid& grid) {
  Acquisition acquisition;
  std::vector<Path> files = find_sidecars(run);
  std::ranges::reverse(files);
  for (const Path& file : files) read_one(file, grid, acquisition);
  return acquisition;
}

Json sidecar_of(const Grid& grid, const Acquisition& acquisition) {
  Json sidecar{{"ConversionSoftware", "boldloop"}};
  if (acquisition.repetition_time_s > 0) sidecar["RepetitionTime"] = acquisition.repetition_time_s;
  if (acquisition.echo_time_ms > 0)
    sidecar["EchoTime"] = std::round(acquisition.echo_time_ms * 1e3) / 1e6;
  if (!acquisition.phase_encoding.isZero()) {
    const Vec3 along = grid.index_to_world.linear().colwise().normalized().transpose() *
                       acquisition.phase_encoding;
    int axis = 0;
    along.cwiseAbs().maxCoeff(&axis);
    sidecar[acquisition.has_polarity ? "PhaseEncodingDirection" : "PhaseEncodingAxis"] =
        fmt::format("{}{}", kAxes[axis], acquisition.has_polarity && along[axis] < 0 ? "-" : "");
  }
  return sidecar;
}

Json dataset_description(const std::string& name) {
  return {{"Name", name},
          {"BIDSVersion", "1.9.0"},
          {"DatasetType", "raw"},
          {"GeneratedBy", {{{"Name", "boldloop"}, {"Version", software_version()}}}}};
}

std::optional<v1::Study> study_that_recorded(const Path& run) {
  const Json settings = neurofeedback_record(run)["Settings"];
  if (!settings.is_object() || !settings.contains("feedback")) return std::nullopt;
  v1::Study study;
  about(own_sidecar(run).string(), [&] { boldloop::from_json(json_line(settings), study); });
  return study;
}

std::string reason_against_training(const Path& run, bool with_feedback) {
  Json record = neurofeedback_record(run);
  if (record.contains("SetAside")) return "it was aborted or set aside.";
  if (record["Kind"] == "reference") return "it is a reference run.";
  if (!with_feedback && (record["Kind"] == "feedback" || record["Kind"] == "transfer")) {
    return "it is a feedback or transfer run. Add --with-feedback to train on it.";
  }
  return {};
}

void write_sidecar(const Path& run, const Grid& grid, const Acquisition& acquisition) {
  const Path path = own_sidecar(run);
  if (std::filesystem::exists(path)) {
    Json old = Json::parse(read_file(path, kMaxSidecarBytes), nullptr, false);
    const bool was_ours = old.is_object() && old.value("ConversionSoftware", Json()) == "boldloop";
    for (const char* key : {"ConversionSoftware", "RepetitionTime", "EchoTime", "PhaseEncodingAxis",
                            "PhaseEncodingDirection"}) {
      if (was_ours) old.erase(key);
    }
    if (!was_ours || !old.empty()) {
      log::warning(
          "{}: another program wrote it, or it was edited, so it is kept. Check that it fits this "
          "run.",
          path.string());
      return;
    }
  }
  write_file_atomically(path, sidecar_of(grid, acquisition).dump(2) + '\n');
}

}  // namespace boldloop
