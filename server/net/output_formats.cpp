#include "net/output_formats.hpp"

#include <bit>
#include <numbers>

#include <fmt/core.h>

#include "store/file_header.hpp"
#include "store/json_message.hpp"
#include "store/run_status.hpp"

namespace boldloop {
namespace {

using Kind = Output::Kind;
using namespace std::string_literals;

std::string float_bytes(double value) {
  return to_bytes(std::bit_cast<std::uint32_t>(static_cast<float>(value)));
}

/// Superior, left, posterior, roll, pitch and yaw, with the signs of 3dvolreg's corrections.
std::array<double, 6> afni_motion(const v1::Motion& motion) {
  constexpr double kDegrees = 180 / std::numbers::pi;
  return {-motion.translation_mm(2),         motion.translation_mm(0),
          motion.translation_mm(1),          -kDegrees * motion.rotation_rad(2),
          kDegrees * motion.rotation_rad(0), kDegrees * motion.rotation_rad(1)};
}

}  // namespace

OutputFormat::Packets OutputFormat::hello() const {
  if (output_->kind == Kind::afni)
    return {"\xAB\xCD\xEF\xAC" + to_bytes(1)};  // Version 1, with one value.
  return output_->kind == Kind::opennft ? Packets{"#"} : Packets();
}

OutputFormat::Packets OutputFormat::goodbye() const {
  return output_->kind == Kind::afni ? Packets{"\xDE\xAD\xDE\xAD"} : hello();
}

OutputFormat::Packets OutputFormat::record(const v1::VolumeUpdate& update) {
  const double value = output_->value_of(update.feedback());
  if (output_->kind == Kind::svm) return {fmt::format("{:6.4f}", value) + "\0"s};
  std::string bytes = float_bytes(value);
  if (output_->kind == Kind::opennft)
    return {float_bytes(static_cast<double>(update.feedback().published_unix_ns()) / 1e9), bytes};
  if (output_->kind == Kind::pyopennft) return {{bytes.rbegin(), bytes.rend()}};

  if (update.measurement().has_motion()) motion_ = afni_motion(update.measurement().motion());
  std::string record;
  for (const double part : motion_) record += float_bytes(part);
  // The receiver would take these three bytes for the goodbye. The first is the float's least.
  if (record.starts_with("\xDE\xAD\xDE")) ++record[0];
  return {record + bytes};
}

std::string pyneal_reply(const Output& output, const v1::VolumeUpdate* update) {
  if (update == nullptr) return "{\"foundResults\": false}\n";
  return fmt::format("{{\"foundResults\": true, \"average\": {}, \"status\": \"{}\"}}\n",
                     json_line(output.value_of(update->feedback())),
                     status_word(update->feedback().status()));
}

}  // namespace boldloop
