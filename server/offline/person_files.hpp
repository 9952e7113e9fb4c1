#pragma once

#include <string>
#include <vector>

#include "signal/adaptation.hpp"
#include "store/recorded_run.hpp"

namespace boldloop {

/// What may be known about a head besides its EPI.
struct PersonFiles {
  /// A mask; on the scan's grid, or else in the T1's space if there is one, or else in the scan's.
  std::string lesion;
  Path t1;
  bool mirrored = false;
  /// From the template to the scan, as for antsApplyTransforms.
  std::vector<Path> transforms;
};

/// `grid` is the template's.
Person load_person(Image scan, const PersonFiles& files, const Grid& grid);

/// A 3D image as it is, or the volume that a session would take as a run's reference.
Image read_scan(const Path& path, const RunOptions& options);

/// How that scan was measured, as far as its files say.
Acquisition read_acquisition(const Path& path, const RunOptions& options);

/// A template of any contrast. Throws unless it shows a brain without a skull, or is an EPI.
Brain read_template(const Path& path);

/// True for right, false for left, in any usual spelling; nothing for another word.
std::optional<bool> is_right_side(const std::string& word);

}  // namespace boldloop
