#pragma once

#include <cstddef>
#include <functional>

namespace boldloop {

/// Calls `work` with each number below `count`, on all cores that the process may use. Each call
/// must write only its own results, so that the outcome is the same for any number of threads.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work);

/// The same for stretches of `size` numbers, of which `work` gets the first and how many.
void parallel_blocks(std::ptrdiff_t count, std::ptrdiff_t size,
                     const std::function<void(std::ptrdiff_t, std::ptrdiff_t)>& work);

}  // namespace boldloop
