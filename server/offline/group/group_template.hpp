#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"
#include "signal/adaptation.hpp"

namespace boldloop {

struct TemplateOptions {
  /// Its space is the group's. Empty for the mean shape of the people themselves.
  Path file;
  double voxel_mm = 3;
  Freedom freedom = Freedom::nonlinear;
  bool mirrors = false;
};

/// A mean EPI brain. Whatever the contrast of a given template, people are normalised to this.
struct GroupTemplate {
  struct Member {
    std::string key;
    /// On the template's grid.
    Brain brain;
  };

  ModelSpace space;
  std::vector<Member> members;

  [[nodiscard]] bool has(const std::string& key) const;
  /// `like` with the mean of the other members, as someone who was never seen would meet it.
  [[nodiscard]] ModelSpace without(const std::string& key, ModelSpace like) const;
};

/// Each person comes with the key that they get as a member. Those who do not fit are left out;
/// throws if nobody does.
GroupTemplate build_template(const std::vector<std::pair<std::string, Person>>& people,
                             const TemplateOptions& options);

}  // namespace boldloop
