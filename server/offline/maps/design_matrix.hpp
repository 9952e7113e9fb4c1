#pragma once

#include <optional>
#include <string>
#include <vector>

#include "imaging/motion.hpp"
#include "store/events.hpp"

namespace boldloop {

struct DesignInputs {
  std::vector<std::string> conditions;
  std::vector<Event> events;
  double repetition_time_s = 0;
  /// Drift slower than this is modelled.
  double high_pass_s = 0;
  /// One for each volume. Those that are censored get a regressor of their own.
  std::vector<bool> censored;
  /// One for each volume, or none.
  std::vector<HeadMotion> motion;
};

/// One run's regressors: a column for each condition, then motion, drift and censored volumes.
struct DesignMatrix {
  Eigen::MatrixXd columns;
  std::vector<std::string> names;
  Eigen::Index condition_count = 0;

  static DesignMatrix of(const DesignInputs& inputs);
  /// Tab-separated, with a header.
  [[nodiscard]] std::string table() const;
};

/// A design, reduced to what one contrast needs.
struct ReducedDesign {
  /// Orthonormal columns that span the design. The first alone carries the contrast.
  Eigen::MatrixXd basis;
  /// The contrast's estimate is this times the coefficient of that first column.
  double scale = 0;

  /// Nothing if a condition of the contrast does not occur. Throws if the design is rank deficient.
  static std::optional<ReducedDesign> of(const DesignMatrix& design,
                                         const Eigen::VectorXd& contrast);
};

/// The orthonormal cosines of a run, slowest first, starting with the constant.
Eigen::MatrixXd cosine_basis(Eigen::Index volumes, Eigen::Index count);

}  // namespace boldloop
