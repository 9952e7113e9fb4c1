#include "store/study/same_settings.hpp"

namespace boldloop {

bool is_same_study_file(const v1::Study& recorded, v1::Study current) {
  if (current.has_feedback() && !recorded.feedback().has_restless_limit_mm())
    current.mutable_feedback()->clear_restless_limit_mm();
  return recorded.SerializeAsString() == current.SerializeAsString();
}

}  // namespace boldloop
