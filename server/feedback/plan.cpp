#include "feedback/plan.hpp"

#include <cmath>

namespace boldloop {

Plan plan_for_model(const std::shared_ptr<const Model>& model, int target) {
  Signal signal{.name = "decoded", .rule = ProbabilitySignal{.label = target}};
  if (model->classes.empty()) {
    const Range range{model->target_range[0], model->target_range[1]};
    signal = {model->target, DecisionSignal(), range, range};
  } else if (target != kNoLabel) {
    signal.name = model->classes[target];
  }
  return {.schedule = {{{}, {.role = Condition::Role::regulate}}, {{1, -HUGE_VAL, HUGE_VAL}}},
          .sources = {{.kind = DecoderSource{model}}},
          .signals = {signal},
          .gives_feedback = true};
}

}  // namespace boldloop
