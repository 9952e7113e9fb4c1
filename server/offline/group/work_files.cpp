#include "offline/group/work_files.hpp"

#include "store/fields.hpp"
#include "store/file_header.hpp"
#include "store/space_message.hpp"

namespace boldloop {
namespace {

using Halves = Eigen::Matrix<Eigen::half, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

std::string checksum(std::string_view bytes) { return to_bytes(crc32_of(bytes)); }

}  // namespace

void write_work_file(const Path& path, const google::protobuf::MessageLite& message) {
  const std::string body = message.SerializeAsString();
  write_file_atomically(path, checksum(body) + body);
}

bool try_work_file(const Path& path, google::protobuf::MessageLite& message) {
  if (!std::filesystem::exists(path)) return false;
  const std::string bytes = read_file(path, 2000 * kMegabyte);
  if (bytes.size() < sizeof(std::uint32_t)) return false;
  const auto body = std::string_view(bytes).substr(sizeof(std::uint32_t));
  return bytes.starts_with(checksum(body)) &&
         message.ParseFromArray(body.data(), static_cast<int>(body.size()));
}

v1::StoredTemplate to_message(const GroupTemplate& group) {
  v1::StoredTemplate message;
  put_space(group.space, *message.mutable_space());
  for (const auto& [key, brain] : group.members) {
    v1::StoredTemplate::Member& member = *message.add_members();
    member.set_key(key);
    fields::fill(member.mutable_image(), brain.image.values);
    fields::fill(member.mutable_mask(), brain.mask.values);
    fields::fill(member.mutable_known(), brain.known.values);
  }
  return message;
}

GroupTemplate from_message(const v1::StoredTemplate& message) {
  GroupTemplate group{.space = space_of(message.space())};
  const auto image = [&](const google::protobuf::RepeatedField<float>& values) {
    Image result(group.space.reference.grid);
    result.array() = fields::numbers(values, result.values.size(), "template");
    return result;
  };
  for (const auto& member : message.members()) {
    group.members.push_back(
        {member.key(), {image(member.image()), image(member.mask()), image(member.known())}});
  }
  return group;
}

Path values_file(const Path& person, int run) { return person / fmt::format("run-{}", run); }

void write_values(const Path& path, const Matrix& values) {
  constexpr float kLargestHalf = 65000;
  const Eigen::RowVectorXf first = values.row(0);
  const Halves halves =
      (values.rowwise() - first).cwiseMin(kLargestHalf).cwiseMax(-kLargestHalf).cast<Eigen::half>();
  v1::StoredValues message;
  fields::fill(message.mutable_first_row(), first);
  message.set_differences(halves.data(), halves.size() * sizeof(Eigen::half));
  write_work_file(path, message);
}

Matrix read_values(const Path& path, const Indices& columns) {
  const auto message = read_work_file<v1::StoredValues>(path);
  const Eigen::Index width = message.first_row_size();
  const auto halves =
      Halves::Map(reinterpret_cast<const Eigen::half*>(message.differences().data()),
                  std::ssize(message.differences()) / 2 / width, width);
  Matrix values(halves.rows(), std::ssize(columns));
  for (Eigen::Index row = 0; row < values.rows(); ++row) {
    for (Eigen::Index i = 0; i < values.cols(); ++i) {
      values(row, i) = message.first_row(columns[i]) + static_cast<float>(halves(row, columns[i]));
    }
  }
  return values;
}

void put_rows(const SampledRun& run, v1::PersonResult::Run& message) {
  message.set_hash(run.hash);
  fields::fill(message.mutable_framewise_displacement_mm(), run.framewise_displacement_mm);
  for (const SampledRun::Row& row : run.rows) {
    message.add_numbers(row.number);
    message.add_stretches(row.stretch);
    message.add_displacements_mm(row.displacement.mm);
    message.add_usual_displacements_mm(row.displacement.usual_mm);
    message.add_decided(row.decided);
    message.mutable_translations_mm()->Add(row.motion.translation_mm.begin(),
                                           row.motion.translation_mm.end());
    message.mutable_rotations_rad()->Add(row.motion.rotation_rad.begin(),
                                         row.motion.rotation_rad.end());
  }
}

SampledRun rows_of(const v1::PersonResult::Run& message, double repetition_time_s) {
  SampledRun run{.hash = message.hash()};
  for (int i = 0; i < message.numbers_size(); ++i) {
    run.rows.push_back(
        {message.numbers(i),
         message.numbers(i) * repetition_time_s,
         static_cast<int>(message.stretches(i)),
         message.decided(i),
         {message.displacements_mm(i), message.usual_displacements_mm(i)},
         {Vec3::Map(&message.translations_mm()[3 * i]), Vec3::Map(&message.rotations_rad()[3 * i])},
         i});
  }
  return run;
}

}  // namespace boldloop
