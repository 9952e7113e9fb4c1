#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "signal/head_matcher.hpp"
#include "signal/status.hpp"

namespace boldloop {

/// Knows whose session this is, and refuses any other head unless the operator has allowed it.
class Identity {
 public:
  /// `head` is the participant's from an earlier session, or null.
  Identity(std::shared_ptr<const Image> head, bool allow_any_head)
      : given_(std::move(head)), allow_any_head_(allow_any_head) {}

  /// The given head, or else that of the first run which is not forgotten. Null if there is none.
  [[nodiscard]] std::shared_ptr<const Image> head() const;
  /// Notes the head that a run was accepted with.
  void learn(int run, std::shared_ptr<const Image> head);
  void forget(int run);

  /// Rules on the matcher's reference, given its `match` with the session's head or a source's.
  /// `whose` names that known head in a refusal.
  std::optional<Refusal> judge(const HeadMatch& match, HeadMatcher& matcher,
                               std::string_view whose);
  /// Call it before the rulings on a reference.
  void clear_refusal() { refused_ = nullptr; }
  /// From now on the refused head passes, wherever it lies. A third person's still does not.
  /// Returns false if no head is refused.
  bool allow_refused_head();

 private:
  struct Learned {
    int run = 0;
    std::shared_ptr<const Image> head;
  };

  std::shared_ptr<const Image> given_;
  std::vector<Learned> learned_;
  bool allow_any_head_;
  std::shared_ptr<const Image> refused_;
  std::shared_ptr<const Image> allowed_;
};

}  // namespace boldloop
