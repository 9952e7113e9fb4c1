#include "store/mask_file.hpp"

#include <cmath>
#include <regex>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "imaging/nifti_reader.hpp"
#include "store/bids.hpp"

namespace boldloop {
namespace {

namespace fs = std::filesystem;

/// Returns false, and changes nothing, unless `text` is labels or a probability.
bool parse_values(const std::string& text, MaskSpec& spec) {
  const bool percent = text.ends_with('%');
  const double number =
      parse_number(trimmed(text.substr(0, text.size() - (percent ? 1 : 0)))).value_or(0);
  if (const double share = percent ? number / 100 : number; share > 0 && share < 1) {
    spec.threshold = share;
    return true;
  }
  std::vector<std::string> words;
  std::vector<int> labels;
  for (const std::string& word : boost::split(words, text, boost::is_any_of(","))) {
    const double label = parse_number(trimmed(word)).value_or(0);
    if (label < 1 || label > 1e7 || label != std::floor(label)) return false;
    labels.push_back(static_cast<int>(label));
  }
  spec.labels = labels;
  return true;
}

/// Every MNI template's box is upright, and centred some way behind and above the origin.
bool is_mni_box(const Grid& grid) {
  const Eigen::Matrix3d steps = grid.index_to_world.linear().cwiseAbs();
  const Vec3 extent = steps * Vec3(grid.size[0], grid.size[1], grid.size[2]);
  const Eigen::Array3d offset = (grid.centre() - Vec3(0, -18, 15)).cwiseAbs();
  return steps.sum() < 1.001 * grid.spacing_mm().sum() && extent.minCoeff() > 130 &&
         (offset <= Eigen::Array3d(2.5, 3.5, 10)).all();
}

bool looks_standard(const Path& path, const NiftiHeader& header) {
  const std::string space = folded(bids_entities(path)["space"]);
  return header.space_code >= 3 || is_named_mni(path) || space.starts_with("tal") ||
         is_mni_box(header.grid);
}

/// In an atlas most neighbours share their label; in a map of percentages few share their value.
bool is_graded(const Eigen::ArrayXf& values) {
  const auto before = values.head(values.size() - 1);
  const auto after = values.tail(values.size() - 1);
  const auto both = before > 0 && after > 0 && before.min(after) < values.maxCoeff();
  return values.minCoeff() >= 0 && values.maxCoeff() <= 100.5F &&
         5 * (both && before == after).count() < 2 * both.count();
}

}  // namespace

bool is_named_mni(const Path& file) {
  static const std::regex word("(^|[^A-Za-z])(mni|Mni)|(^|[^A-Z])MNI");
  return std::regex_search(file.filename().string(), word);
}

MaskSpec MaskSpec::parse(const std::string& text) {
  MaskSpec spec;
  std::string rest = text;
  const auto is_settled = [&] { return fs::exists(rest) || rest.find(':') == std::string::npos; };
  if (!is_settled() && parse_values(rest.substr(rest.rfind(':') + 1), spec))
    rest.erase(rest.rfind(':'));
  if (!is_settled()) {
    const std::string space = rest.substr(0, rest.find(':'));
    rest.erase(0, space.size() + 1);
    const std::array<std::string, 3> names{"native", "mni", "template"};
    const auto known = find_name(names, space);
    if (!known && (!fs::exists(space) || is_nifti_name(space))) {
      throw Error(
          "{}: not a mask. Write [SPACE:]FILE[:VALUES], where SPACE is native, mni, template or a "
          "model file, and VALUES are labels such as 17,53 or a probability such as 0.25.",
          text);
    }
    spec.space = known ? static_cast<Space>(*known + 1) : Space::model;
    if (!known) spec.model = space;
  }
  spec.file = rest;
  require_file(spec.file);
  return spec;
}

std::string MaskSpec::name() const {
  const std::string values =
      threshold ? fmt::to_string(*threshold) : fmt::to_string(fmt::join(labels, ","));
  return file.filename().string() + (values.empty() ? "" : ':' + values);
}

MaskFile read_mask(const MaskSpec& spec) {
  const std::string name = spec.file.string();
  MaskFile mask{read_nifti_image(spec.file),
                looks_standard(spec.file, NiftiReader(spec.file).header())};
  const Eigen::ArrayXf values = mask.region.array().isFinite().select(mask.region.array(), 0);
  auto inside = mask.region.array();
  // The margins forgive the rounding of a scaled integer file.
  const bool shares = values.minCoeff() > -0.01F && values.maxCoeff() < 1.01F;
  if (spec.threshold && !shares && (values.minCoeff() < 0 || values.maxCoeff() > 100.5F)) {
    throw Error(
        "{}: its values are neither probabilities nor percentages, so it takes no threshold. Leave "
        "that out, or give labels.",
        name);
  }
  if (values.minCoeff() < -0.01F)
    log::warning("{}: it has negative values, as a map has; all but its zeros count as the mask.",
                 name);
  const bool plain = spec.space == MaskSpec::Space::undeclared && spec.labels.empty();
  if (!spec.threshold && !shares && !plain && is_graded(values)) {
    throw Error("{}: it seems to hold percentages, not labels. Give a threshold, as FILE:25%.",
                name);
  }
  const double least =
      spec.threshold ? *spec.threshold * (shares ? 1 : 100) : (shares ? 0.5 : 1e-6);
  inside = (values.abs() >= static_cast<float>(least)).cast<float>();
  if (!spec.labels.empty()) inside.setZero();
  for (const int label : spec.labels) {
    const auto labelled = (values - static_cast<float>(label)).abs() < 0.01F;
    if (!labelled.any())
      throw Error("{}: no voxel has the label {}. Check the atlas's list.", name, label);
    inside = labelled.select(1, inside);
  }
  if (inside.maxCoeff() == 0) {
    throw Error("{}: the mask is empty. Its voxels must be non-zero, or probabilities from {}.",
                name, spec.threshold.value_or(0.5));
  }
  return mask;
}

}  // namespace boldloop
