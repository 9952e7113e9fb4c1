#pragma once

#include "base/files.hpp"

namespace boldloop {

/// Atomically, and for its owner alone.
inline void write_private_file(const Path& path, std::string_view content) {
  namespace fs = std::filesystem;
  AtomicFile file(path);
  fs::permissions(file.temporary(), fs::perms::owner_read | fs::perms::owner_write);
  file.commit(content);
}

}  // namespace boldloop
