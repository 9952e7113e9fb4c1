#include "base/parallel.hpp"

#include <tbb/parallel_for.h>

namespace boldloop {

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work) {
  // A context of its own: otherwise a failure elsewhere would end a nested loop early and silently.
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::parallel_for(std::size_t{0}, count, work, context);
}

}  // namespace boldloop
