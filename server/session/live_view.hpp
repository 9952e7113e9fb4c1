#pragma once

#include <mutex>

#include "session/engine.hpp"

namespace boldloop {

/// A session's latest volume and where its models lie, for pictures. Safe from any thread.
class LiveView {
 public:
  struct Placed {
    std::string source;
    std::shared_ptr<const Model> model;
    Alignment alignment;
  };
  struct Scene {
    Grid grid;
    /// Null before the first.
    std::shared_ptr<const StoredVolume> volume;
    std::shared_ptr<const Image> reference;
    Rigid reference_to_volume = Rigid::Identity();
    /// On that reference; null if nothing is. Each ruling makes a new list.
    std::shared_ptr<const std::vector<Placed>> placed;
  };

  /// `models` are those of the step's rulings.
  void show(const Grid& grid, const v1::Volume& volume, const Step& step, const ModelFiles& models);
  [[nodiscard]] Scene scene() const;

 private:
  mutable std::mutex mutex_;
  Scene scene_;
};

}  // namespace boldloop
