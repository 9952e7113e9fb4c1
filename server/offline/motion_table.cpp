#include "offline/motion_table.hpp"

#include <cmath>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/table.hpp"

namespace boldloop {

std::string table_cell(std::optional<double> value) {
  if (!value) return "n/a";
  return fmt::format("{:.6f}", std::abs(*value) < 5e-7 ? 0.0 : *value);  // No "-0.000000".
}

std::string motion_cells(const std::optional<HeadMotion>& motion,
                         std::optional<double> framewise_displacement_mm) {
  std::string cells;
  for (int i = 0; i < 6; ++i) {
    std::optional<double> value;
    if (motion) value = i < 3 ? motion->translation_mm[i] : motion->rotation_rad[i - 3];
    cells += table_cell(value) + '\t';
  }
  return cells + table_cell(framewise_displacement_mm);
}

std::string motion_cells(const v1::Motion& message) {
  std::optional<HeadMotion> motion;
  if (message.translation_mm_size() == 3 && message.rotation_rad_size() == 3) {
    motion = {Vec3(message.translation_mm().data()), Vec3(message.rotation_rad().data())};
  }
  return motion_cells(motion, message.has_framewise_displacement_mm()
                                  ? std::optional(message.framewise_displacement_mm())
                                  : std::nullopt);
}

std::string motion_table(std::span<const std::optional<HeadMotion>> motion) {
  std::string table = fmt::format("{}\n", kMotionColumns);
  std::optional<HeadMotion> last;
  for (const auto& now : motion) {
    std::optional<double> displacement_mm;
    if (last && now) displacement_mm = framewise_displacement_mm(*last, *now);
    table += motion_cells(now, displacement_mm) + '\n';
    if (now) last = now;
  }
  return table;
}

std::vector<HeadMotion> read_motion_table(const Path& path, std::size_t volume_count) {
  const std::vector<std::string> names{"trans_x", "trans_y", "trans_z", "rot_x", "rot_y", "rot_z"};
  const Table table = Table::read(path, names);
  if (table.rows().size() != volume_count) {
    throw Error("{}: it has {} rows for {} volumes. Give this run's own.", path.string(),
                table.rows().size(), volume_count);
  }
  std::vector<HeadMotion> motion;
  HeadMotion now;
  for (const Table::Row& row : table.rows()) {
    for (int i = 0; i < 6; ++i) {
      double& value = (i < 3 ? now.translation_mm : now.rotation_rad)[i % 3];
      value = table.number(row, table.column(names[i])).value_or(value);
    }
    motion.push_back(now);
  }
  return motion;
}

}  // namespace boldloop
