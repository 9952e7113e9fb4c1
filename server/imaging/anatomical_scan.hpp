#pragma once

#include "imaging/normalisation.hpp"

namespace boldloop {

/// A person's T1-weighted scan, with or without skull, registered to one of their EPI volumes.
class AnatomicalScan {
 public:
  /// Throws if the two do not match.
  AnatomicalScan(const Image& t1, const Brain& epi);

  [[nodiscard]] const Affine& from_epi() const { return from_epi_; }
  /// From a T1 template's brain to the EPI, by way of this scan, which has neither the EPI's
  /// distortion nor its dropout.
  [[nodiscard]] Normalisation normalise(Brain standard, const Brain& epi) const;

 private:
  Brain head_;
  Affine from_epi_;
};

}  // namespace boldloop
