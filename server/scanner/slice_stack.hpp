#pragma once

#include <vector>

#include "scanner/scanner_file.hpp"

namespace boldloop {

/// How far a slice lies along its own stacking direction.
double depth_mm(const Slice& slice);
bool at_same_depth(double a_mm, double b_mm);

struct StackedVolume {
  Grid grid;
  StoredVolume stored;
};

/// Orders slices by position. The grid is rounded to floats, as NIfTI would store it, so that a
/// converted run decodes to the very same numbers. Throws unless they form one even stack.
StackedVolume stack_slices(std::vector<Slice> slices);

}  // namespace boldloop
