#pragma once

namespace boldloop {

/// The canonical double-gamma response (SPM's) to a stimulus that began `since_s` ago. It settles
/// at 1 under a long one. A stimulus without duration counts as an impulse of one second's size.
double haemodynamic_response(double since_s, double duration_s);

}  // namespace boldloop
