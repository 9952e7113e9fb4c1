#pragma once

#include "signal/model.hpp"

namespace boldloop {

struct AdaptedModel {
  Model model;
  /// As in Alignment, for the adaptation's own scan and the fit that loses more.
  double lesion_weight = 0;
  double retained_weight = 0;
};

/// A group's model for one person, whose scan was measured with `acquisition`. Throws if a session
/// would refuse that scan.
AdaptedModel adapt_model(const Model& model, const std::shared_ptr<const Adaptation>& adaptation,
                         const Acquisition& acquisition, bool any_phase_encoding);

}  // namespace boldloop
