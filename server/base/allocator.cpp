#include "base/allocator.hpp"

#include <malloc.h>

#include "base/files.hpp"

namespace boldloop {

void tune_allocator() {
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread exists yet.
  mallopt(M_ARENA_MAX, 2);
  mallopt(M_MMAP_THRESHOLD, 32 * kMegabyte);
  mallopt(M_TRIM_THRESHOLD, 64 * kMegabyte);
  // NOLINTEND(concurrency-mt-unsafe)
}

}  // namespace boldloop
