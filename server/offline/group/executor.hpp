#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"

namespace boldloop {

struct ExecutorOptions {
  bool slurm = false;
  /// Further words for sbatch.
  std::vector<std::string> sbatch;
};

/// Runs the step in each person's folder, on this machine's cores or as one Slurm array, and waits.
/// Throws if a step leaves no result; what the others did is kept.
void run_steps(const std::vector<Path>& folders, const ExecutorOptions& options);

/// One task of such an array.
void run_array_task(const Path& list, std::size_t task);

}  // namespace boldloop
