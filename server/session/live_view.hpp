#pragma once

#include <mutex>

#include "session/engine.hpp"

namespace boldloop {

/// A session's latest volume and where its models lie, for pictures. Safe from any thread.
class LiveView {
 public:
  struct Scene {
    Grid grid;
    /// Null before the first.
    std::shared_ptr<const StoredVolume> volume;
    std::shared_ptr<const Image> reference;
    /// A run has been refused or set aside since the head settled, so it may be somebody else's.
    bool is_reference_in_doubt = false;
    Rigid reference_to_volume = Rigid::Identity();
    /// On that reference; null if nothing is. Each ruling makes a new list.
    std::shared_ptr<const std::vector<Ruling>> placed;
  };

  void show(const Grid& grid, const v1::Volume& volume, const Step& step);
  void doubt_reference();
  [[nodiscard]] Scene scene() const;

 private:
  mutable std::mutex mutex_;
  Scene scene_;
};

}  // namespace boldloop
