#pragma once

#include "boldloop/v1/roster.pb.h"
#include "study/study_folder.hpp"

namespace boldloop {

/// Without "sub-". Throws unless it is then letters and digits.
std::string participant_label(const std::string& typed);

/// Its spelling among `known`, of which letter case and leading zeros are no part.
std::optional<std::string> find_participant(const std::vector<std::string>& known,
                                            const std::string& label);

/// Who is in which arm.
class Allocation {
 public:
  /// Empty without a seal.
  Allocation(const StudyFolder& folder, const std::optional<Seal>& seal);

  [[nodiscard]] std::vector<std::string> participants() const {
    return {message_.participants().begin(), message_.participants().end()};
  }
  /// A real arm without a name, for someone who is in none.
  [[nodiscard]] const v1::Arm& arm_of(const std::string& participant) const;
  /// How many were allocated to the same arm before them.
  [[nodiscard]] int rank_of(const std::string& participant) const;
  /// Throws if the study's arms are not those that were drawn.
  void check(const v1::Study& study) const;

  /// Gives each the next place in randomly permuted blocks.
  void add(const v1::Study& study, const std::vector<std::string>& labels);
  void save(const StudyFolder& folder, const Seal& seal) const;

 private:
  v1::Allocation message_;
};

/// Allocates and seals. The first time for a blind study, it writes a new key to `key_file`.
void allocate(const StudyFolder& folder, const StudyFile& study,
              const std::vector<std::string>& typed, const Path& key_file);

/// Throws, and logs the attempt, unless the file holds the study's key.
Seal check_key(const StudyFolder& folder, const Path& key_file);

/// For good. It is logged first.
void unblind(const StudyFolder& folder, const Path& key_file, const std::string& reason);

}  // namespace boldloop
