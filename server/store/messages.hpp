#pragma once

#include "boldloop/v1/display.pb.h"
#include "boldloop/v1/scanner.pb.h"
#include "scanner/volume_source.hpp"
#include "signal/status.hpp"

/// Between our own types and the messages of the API, the journal and the model file.
namespace boldloop {

v1::Grid to_message(const Grid& grid);
/// Throws if the grid is not usable.
Grid from_message(const v1::Grid& message);

v1::Contrast contrast_message(const Acquisition& acquisition);
/// Throws if the contrast is not usable.
Acquisition acquisition_of(double repetition_time_s, const v1::Contrast& contrast);

v1::RunStart to_message(const RunInfo& info);
/// Throws if grid, TR or study token is not usable.
RunInfo from_message(const v1::RunStart& message);

v1::Volume to_message(NumberedVolume volume);
/// Throws if the type is unknown.
Encoding encoding_of(const v1::Volume& message);

/// What stands for a source's name in the alignment that checks who lies in the scanner.
inline constexpr const char* kHeadCheckName = "their head";

v1::Refusal to_message(const Refusal& refusal);
/// Without the reference's run and volume, which only the session knows.
v1::Alignment to_message(const Alignment& alignment);

}  // namespace boldloop
