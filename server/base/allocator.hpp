#pragma once

namespace boldloop {

/// For programs that stream volumes; call it before any thread starts. By default glibc would hand
/// each volume back to the system and fault it in again, and keep a pool for each passing thread.
void tune_allocator();

}  // namespace boldloop
