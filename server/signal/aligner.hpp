#pragma once

#include <vector>

#include "signal/identity.hpp"

namespace boldloop {

/// Finds where each source lies in a session's reference, and rules on whose head that shows. What
/// it learns, the participant's head and the templates' warps into it, belongs to the run that
/// taught it, and is forgotten with that run.
class Aligner {
 public:
  /// As for Identity.
  explicit Aligner(std::shared_ptr<const Image> head = nullptr, bool allow_any_head = false)
      : identity_(std::move(head), allow_any_head) {}

  /// The calls below are about this reference, which run number `run` has settled on.
  void settle_on(const std::shared_ptr<const Image>& reference, int run,
                 const Acquisition& acquisition);
  /// Compares the reference with the session's head. Nothing if that is not known yet.
  std::optional<Alignment> check_head();
  /// A space of one person is registered rigidly. A template is warped into the head once.
  Alignment align(const std::shared_ptr<const ModelSpace>& space);
  /// Says that nothing refused the reference.
  void accept() { identity_.learn(run_, matcher_.reference()); }

  /// Compares a run with the scans that a space was made from, or that it was warped to.
  [[nodiscard]] std::optional<Refusal> check_acquisition(const ModelSpace& space,
                                                         const Acquisition& run) const;
  void forget(int run);
  [[nodiscard]] std::shared_ptr<const Image> head() const { return identity_.head(); }
  bool allow_refused_head() { return identity_.allow_refused_head(); }

 private:
  struct LearnedWarp {
    int run = 0;
    std::shared_ptr<const ModelSpace> space;
    std::shared_ptr<const Adaptation> adaptation;
    Acquisition acquisition;

    [[nodiscard]] bool serves(const ModelSpace& other) const;
  };

  Alignment align_template(const std::shared_ptr<const ModelSpace>& space);

  HeadMatcher matcher_;
  Identity identity_;
  std::vector<LearnedWarp> warps_;
  int run_ = 0;
  Acquisition acquisition_;
};

}  // namespace boldloop
