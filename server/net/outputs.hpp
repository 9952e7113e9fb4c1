#pragma once

#include <thread>

#include "net/tcp_listener.hpp"
#include "session/registry.hpp"

namespace boldloop {

/// Serves the study's or the site's [outputs], each on a thread of its own, as any other display
/// is.
class Outputs {
 public:
  explicit Outputs(Registry& registry);

  /// Null unless it is switched on.
  [[nodiscard]] const TcpListener* pyneal() const { return pyneal_.get(); }

 private:
  std::unique_ptr<TcpListener> pyneal_;
  std::vector<std::jthread> senders_;
};

}  // namespace boldloop
