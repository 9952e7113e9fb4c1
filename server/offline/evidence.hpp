#pragma once

#include "offline/tuning.hpp"

/// The last steps of tuning, which weigh held-out decisions and fit nothing.
namespace boldloop {

std::vector<Score> score_all(const Validator& validator, const std::vector<HeldOut>& results);

/// The sum of each part times its gain.
HeldOut combined(const std::vector<HeldOut>& parts, const std::vector<double>& gains);

/// Chooses the base model's share, and returns the evidence of both.
HeldOut choose_share(const TrainingSet& set, const Validator& validator, const HeldOut& evidence,
                     const FixedSettings& fixed, Tuning& tuning);

/// The forward filters to try.
std::vector<double> persistences_to_try(const FixedSettings& fixed, bool automatic);

/// Chooses the forward filter for evidence in log-odds, and returns the evidence with it.
HeldOut choose_filter(const Validator& validator, const HeldOut& evidence,
                      const std::vector<double>& persistences_s, Tuning& tuning);

}  // namespace boldloop
