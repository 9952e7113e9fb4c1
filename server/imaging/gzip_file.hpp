#pragma once

#include <memory>

#include <zlib.h>

namespace boldloop {

struct GzipCloser {
  void operator()(gzFile file) const { gzclose(file); }
};

/// zlib reads plain files through the same calls, and writes them in mode "T".
using GzipFile = std::unique_ptr<gzFile_s, GzipCloser>;

}  // namespace boldloop
