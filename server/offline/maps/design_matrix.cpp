#include "offline/maps/design_matrix.hpp"

#include <algorithm>
#include <numbers>
#include <set>

#include <Eigen/Cholesky>
#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "signal/haemodynamics.hpp"

namespace boldloop {
namespace {

/// A column of which less is left than this share is explained by the others.
constexpr double kLeastOwnShare = 1e-3;

/// Gram-Schmidt. Returns false, and adds nothing, if the basis already spans the column.
bool extend(Eigen::MatrixXd& basis, Eigen::VectorXd column) {
  const double size = column.norm();
  for (int pass = 0; pass < 2; ++pass) column -= basis * (basis.transpose() * column);
  if (column.norm() <= kLeastOwnShare * size) return false;
  basis.conservativeResize(Eigen::NoChange, basis.cols() + 1);
  basis.rightCols(1) = column.normalized();
  return true;
}

[[noreturn]] void throw_rank_deficient(const DesignMatrix& design,
                                       const std::vector<Eigen::Index>& earlier, Eigen::Index last,
                                       const Eigen::MatrixXd& nuisance) {
  Eigen::MatrixXd others = design.columns(Eigen::all, earlier);
  others -= nuisance * (nuisance.transpose() * others);
  const Eigen::VectorXd weights =
      (others.transpose() * others).ldlt().solve(others.transpose() * design.columns.col(last));
  std::vector<std::string> names;
  for (Eigen::Index i = 0; i < weights.size(); ++i) {
    if (std::abs(weights[i]) > 0.01) names.push_back(design.names[earlier[i]]);
  }
  throw Error("the design is rank deficient: '{}' cannot be told from {}. {}", design.names[last],
              names.empty() ? "the baseline, drift and motion" : listed(names),
              names.empty() ? "Check its onsets and durations."
                            : "Leave out the labels that repeat others, with --ignore.");
}

}  // namespace

Eigen::MatrixXd cosine_basis(Eigen::Index volumes, Eigen::Index count) {
  const auto length = static_cast<double>(volumes);
  const Eigen::VectorXd phases =
      Eigen::VectorXd::LinSpaced(volumes, 0.5, length - 0.5) * (std::numbers::pi / length);
  Eigen::MatrixXd basis(volumes, count);
  for (Eigen::Index k = 0; k < count; ++k)
    basis.col(k) = (static_cast<double>(k) * phases).array().cos().matrix().normalized();
  return basis;
}

DesignMatrix DesignMatrix::of(const DesignInputs& inputs) {
  const auto volumes = std::ssize(inputs.censored);
  DesignMatrix design{Eigen::MatrixXd::Zero(volumes, std::ssize(inputs.conditions)),
                      inputs.conditions, std::ssize(inputs.conditions)};
  std::set<std::tuple<std::size_t, double, double>> seen;  // A row that is repeated is one event.
  for (const Event& event : inputs.events) {
    const auto condition = find_name(inputs.conditions, event.label.value_or(""));
    if (!condition || !event.onset_s || !event.duration_s) continue;
    if (!seen.emplace(*condition, *event.onset_s, *event.duration_s).second) continue;
    for (Eigen::Index i = 0; i < volumes; ++i) {
      design.columns(i, static_cast<Eigen::Index>(*condition)) += haemodynamic_response(
          static_cast<double>(i) * inputs.repetition_time_s - *event.onset_s, *event.duration_s);
    }
  }
  const auto add = [&](std::string name, const Eigen::VectorXd& column) {
    design.names.push_back(std::move(name));
    design.columns.conservativeResize(Eigen::NoChange, design.columns.cols() + 1);
    design.columns.rightCols(1) = column;
  };
  for (int i = 0; i < 6 && !inputs.motion.empty(); ++i) {
    Eigen::VectorXd column(volumes);
    std::ranges::transform(inputs.motion, column.begin(), [i](const HeadMotion& motion) {
      return (i < 3 ? motion.translation_mm : motion.rotation_rad)[i % 3];
    });
    add(fmt::format("{}_{}", i < 3 ? "trans" : "rot", "xyz"[i % 3]), column);
  }
  const double slow =
      2 * static_cast<double>(volumes) * inputs.repetition_time_s / inputs.high_pass_s;
  const Eigen::MatrixXd drift =
      cosine_basis(volumes, std::min(1 + static_cast<Eigen::Index>(slow), volumes));
  for (Eigen::Index k = 0; k < drift.cols(); ++k)
    add(k == 0 ? "constant" : fmt::format("drift_{}", k), drift.col(k));
  for (Eigen::Index i = 0; i < volumes; ++i) {
    if (inputs.censored[i]) add(fmt::format("censored_{}", i), Eigen::VectorXd::Unit(volumes, i));
  }
  return design;
}

std::string DesignMatrix::table() const {
  std::string text = fmt::format("{}\n", fmt::join(names, "\t"));
  for (const auto& row : columns.rowwise())
    text += fmt::format("{:.8g}\n", fmt::join(row.begin(), row.end(), "\t"));
  return text;
}

std::optional<ReducedDesign> ReducedDesign::of(const DesignMatrix& design,
                                               const Eigen::VectorXd& contrast) {
  constexpr Eigen::Index kFewestFreedoms = 10;
  const Eigen::Index volumes = design.columns.rows();
  Eigen::MatrixXd all(volumes, 0);
  for (Eigen::Index i = design.columns.cols() - 1; i >= design.condition_count; --i)
    extend(all, design.columns.col(i));
  const Eigen::MatrixXd nuisance = all;
  std::vector<Eigen::Index> present;
  for (Eigen::Index i = 0; i < design.condition_count; ++i) {
    if (design.columns.col(i).cwiseAbs().maxCoeff() < 1e-3) {
      if (contrast[i] != 0) return std::nullopt;
      continue;
    }
    if (all.cols() + 1 + kFewestFreedoms > volumes) {
      throw Error(
          "its {} volumes are too few for {} regressors, censored volumes included. Give a longer "
          "or stiller run, or fewer conditions.",
          volumes, design.columns.cols());
    }
    if (!extend(all, design.columns.col(i))) throw_rank_deficient(design, present, i, nuisance);
    present.push_back(i);
  }

  // With the rest regressed out of the conditions X, the estimate is (X (X'X)^-1 c) . y.
  Eigen::MatrixXd conditions = design.columns(Eigen::all, present);
  conditions -= nuisance * (nuisance.transpose() * conditions);
  const Eigen::VectorXd weights = contrast(present);
  const Eigen::VectorXd carrier =
      conditions * (conditions.transpose() * conditions).ldlt().solve(weights);
  ReducedDesign reduced{carrier.normalized(), carrier.norm()};
  for (const auto& column : all.colwise()) extend(reduced.basis, column);
  return reduced;
}

}  // namespace boldloop
