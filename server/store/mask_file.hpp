#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "imaging/image.hpp"

namespace boldloop {

/// A mask as the user names it: [SPACE:]FILE[:LABELS or :PROBABILITY].
struct MaskSpec {
  enum class Space : std::uint8_t { undeclared, native, mni, group_template, model };

  Space space = Space::undeclared;
  /// If that is the space: the model whose reference the mask was drawn on.
  Path model;
  Path file;
  /// Of an atlas.
  std::vector<int> labels;
  /// For a map of probabilities, from 0 to 1.
  std::optional<double> threshold;

  /// The name of an existing file is taken as it is, whatever colons it has.
  static MaskSpec parse(const std::string& text);
  /// For reports: without folders.
  [[nodiscard]] std::string name() const;
};

/// Whether a word of its name starts with MNI.
bool is_named_mni(const Path& file);

struct MaskFile {
  /// 1 in the mask, 0 elsewhere.
  Image region;
  /// Its header, name or grid is that of a template, not of a scanner.
  bool looks_standard = false;
};

/// Without labels or threshold, probabilities count from 0.5, and other values unless they are 0.
/// Throws if that leaves nothing.
MaskFile read_mask(const MaskSpec& spec);

}  // namespace boldloop
