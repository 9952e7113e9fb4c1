#include "store/messages.hpp"

#include "base/error.hpp"
#include "store/fields.hpp"

namespace boldloop {
namespace {

using fields::AffineRows;
using fields::fill;

static_assert(static_cast<int>(Status::ok) == v1::STATUS_OK &&
              static_cast<int>(Status::idle) == v1::STATUS_IDLE &&
              static_cast<int>(Refusal::Cause::lesion) == v1::Refusal::CAUSE_LESION &&
              static_cast<int>(Encoding::Type::float32) + 1 == v1::Volume::TYPE_FLOAT32);

}  // namespace

v1::Grid to_message(const Grid& grid) {
  v1::Grid message;
  message.mutable_size()->Add(grid.size.begin(), grid.size.end());
  fill(message.mutable_index_to_world(), AffineRows(grid.index_to_world.affine()));
  return message;
}

Grid from_message(const v1::Grid& message) {
  if (message.size_size() != 3 || message.index_to_world_size() != AffineRows::SizeAtCompileTime) {
    throw Error("a grid needs 3 sizes and 12 matrix entries, but has {} and {}.",
                message.size_size(), message.index_to_world_size());
  }
  Grid grid;
  for (int axis = 0; axis < 3; ++axis) grid.size[axis] = static_cast<int>(message.size(axis));
  grid.index_to_world.affine() = AffineRows::Map(message.index_to_world().data());
  grid.validate();
  return grid;
}

v1::Contrast contrast_message(const Acquisition& acquisition) {
  v1::Contrast message;
  message.set_echo_time_ms(acquisition.echo_time_ms);
  if (!acquisition.phase_encoding.isZero())
    fill(message.mutable_phase_encoding(), acquisition.phase_encoding);
  message.set_has_polarity(acquisition.has_polarity);
  return message;
}

Acquisition acquisition_of(double repetition_time_s, const v1::Contrast& contrast) {
  const int count = contrast.phase_encoding_size();
  const Vec3 direction = count == 3 ? Vec3(contrast.phase_encoding().data()) : Vec3::Zero();
  if ((count != 0 && count != 3) || !direction.allFinite() ||
      !std::isfinite(contrast.echo_time_ms()) || contrast.echo_time_ms() < 0) {
    throw Error(
        "the contrast needs an echo time from 0, and three numbers or none for its phase "
        "encoding.");
  }
  return {repetition_time_s, contrast.echo_time_ms(), direction.normalized(),
          contrast.has_polarity()};
}

v1::RunStart to_message(const RunInfo& info) {
  v1::RunStart message;
  message.set_study(info.study);
  *message.mutable_grid() = to_message(info.grid);
  message.set_repetition_time_s(info.acquisition.repetition_time_s);
  *message.mutable_contrast() = contrast_message(info.acquisition);
  return message;
}

RunInfo from_message(const v1::RunStart& message) {
  constexpr std::size_t kLongestStudy = 128;
  if (!RunInfo::is_plausible_tr(message.repetition_time_s())) {
    throw Error("the TR is {:g} s, but must be {} to {} s.", message.repetition_time_s(),
                RunInfo::kShortestTrS, RunInfo::kLongestTrS);
  }
  if (message.study().size() > kLongestStudy) {
    throw Error("the study token is longer than {} bytes.", kLongestStudy);
  }
  return {.grid = from_message(message.grid()),
          .acquisition = acquisition_of(message.repetition_time_s(), message.contrast()),
          .study = message.study()};
}

v1::Volume to_message(NumberedVolume volume) {
  const Encoding& encoding = volume.stored.encoding;
  v1::Volume message;
  message.set_number(volume.number);
  message.set_type(static_cast<v1::Volume::Type>(static_cast<int>(encoding.type) + 1));
  message.set_slope(encoding.slope);
  message.set_intercept(encoding.intercept);
  message.set_voxels(std::move(volume.stored.bytes));
  return message;
}

Encoding encoding_of(const v1::Volume& message) {
  if (message.type() == v1::Volume::TYPE_UNSPECIFIED || !v1::Volume::Type_IsValid(message.type())) {
    throw Error("its type is not set. Use TYPE_INT16, TYPE_UINT16 or TYPE_FLOAT32.");
  }
  return {.type = static_cast<Encoding::Type>(message.type() - 1),
          .slope = message.has_slope() ? message.slope() : 1,
          .intercept = message.intercept()};
}

v1::Refusal to_message(const Refusal& refusal) {
  v1::Refusal message;
  message.set_cause(static_cast<v1::Refusal::Cause>(refusal.cause));
  message.set_reason(refusal.reason);
  return message;
}

v1::Alignment to_message(const Alignment& alignment) {
  v1::Alignment message;
  message.set_volume(alignment.volume);
  message.set_registered(alignment.registered);
  fill(message.mutable_model_to_reference(), AffineRows(alignment.model_to_reference.affine()));
  message.set_similarity(alignment.similarity);
  message.set_gain(alignment.gain);
  message.set_retained_weight(alignment.retained_weight);
  message.set_lesion_weight(alignment.lesion_weight);
  if (alignment.refusal) *message.mutable_refusal() = to_message(*alignment.refusal);
  return message;
}

}  // namespace boldloop
