#pragma once

namespace boldloop {

/// Returns as soon as `key` is typed on standard input, without waiting for Enter.
void wait_for_key(char key);

}  // namespace boldloop
