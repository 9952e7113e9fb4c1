#include "base/parallel.hpp"

#include <tbb/parallel_for.h>

namespace boldloop {

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work) {
  // A context of its own: otherwise a failure elsewhere would end a nested loop early and silently.
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::parallel_for(std::size_t{0}, count, work, context);
}

void parallel_blocks(std::ptrdiff_t count, std::ptrdiff_t size,
                     const std::function<void(std::ptrdiff_t, std::ptrdiff_t)>& work) {
  parallel_for((count + size - 1) / size, [&](std::size_t block) {
    const auto first = static_cast<std::ptrdiff_t>(block) * size;
    work(first, std::min(size, count - first));
  });
}

}  // namespace boldloop
