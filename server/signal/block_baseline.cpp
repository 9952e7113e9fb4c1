#include "signal/block_baseline.hpp"

#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace boldloop {
namespace {

constexpr int kLevel = 0;
constexpr int kSlope = 1;
constexpr int kFirstWeight = 2;
constexpr int kWeights = 6;
constexpr int kFirstAmplitude = kFirstWeight + kWeights;

// Variances are in units of the noise in a volume of 2 s, so the filter acts alike at every TR.
constexpr double kUnitS = 2;
constexpr double kUnknownLevel = 1e8;
/// So wide that the level takes in less than a twentieth of a response, even between short rests.
constexpr double kAmplitudeVariance = 100;
/// What an amplitude gains in a second. Participants change their strategy within a block, and the
/// level must not take that change for drift.
constexpr double kAmplitudeWalk = 0.1;
/// For a millimetre or a degree. It keeps the start of a run stable, before the head has moved.
constexpr double kWeightVariance = 7.5;

/// The variance that the level gains in a second.
double level_walk(double memory_s) { return 0.6 / memory_s; }
/// The same for the slope, which then settles in about a third of the memory.
double slope_walk(double memory_s) { return kUnitS * std::pow(3.2 / memory_s, 4); }
/// A run starts as unsure of the slope as this much wandering would make it.
constexpr double kSlopeLeadS = 500;

/// Responses cannot tell blocks apart that begin closer together than this, so they share an
/// amplitude. That also bounds the number of states.
constexpr double kResolutionS = 1.5;

/// In millimetres and degrees.
Eigen::Vector<double, kWeights> position_of(const HeadMotion& head) {
  Eigen::Vector<double, kWeights> position;
  position << head.translation_mm, head.rotation_rad * 180 / std::numbers::pi;
  return position;
}

}  // namespace

template <typename Scalar>
bool BlockBaseline<Scalar>::remove_from(Values& values, double time_s, const HeadMotion& head) {
  const BlockTimes& times = timing_->times;
  if (time_s + BlockTimes::kMarginS < times.start_s) return false;
  if (!last_time_s_) {
    begin(values, time_s);
    first_position_ = position_of(head);
  }
  advance(time_s - last_time_s_.value_or(time_s));
  last_time_s_ = time_s;
  drop_past_blocks(time_s);
  const bool begins_later_block = add_begun_blocks(time_s) && std::exchange(has_seen_block_, true);

  Eigen::VectorXd regressors = Eigen::VectorXd::Unit(std::ssize(states_), kLevel);
  regressors.segment<kWeights>(kFirstWeight) = position_of(head) - first_position_;
  values -= states_[kLevel];
  for (int i = kFirstWeight; i < kFirstAmplitude; ++i)
    values -= static_cast<Scalar>(regressors[i]) * states_[i];
  // A schedule's rests may all be too short to count. The dips between its responses then have to
  // do, once they tell as much as one volume of rest.
  is_known_ = is_known_ || rest_s_ + BlockTimes::kMarginS >= timing_->least_rest_s ||
              (begins_later_block && regressors.dot(covariance_ * regressors) < 1);
  if (!is_known_ && times.shows_baseline(time_s)) rest_s_ += timing_->repetition_time_s;
  learn(values, std::move(regressors), time_s);
  return is_known_;
}

template <typename Scalar>
void BlockBaseline<Scalar>::begin(const Values& values, double time_s) {
  states_.assign(kFirstAmplitude, Values::Zero(values.size()));
  states_[kLevel] = values;
  covariance_ = kWeightVariance * Eigen::MatrixXd::Identity(kFirstAmplitude, kFirstAmplitude);
  covariance_(kLevel, kLevel) = kUnknownLevel;
  covariance_(kSlope, kSlope) = kSlopeLeadS * slope_walk(memory_s_);
  amplitudes_.clear();
  next_block_ = timing_->times.first_lasting(time_s);
  rest_s_ = 0;
  has_seen_block_ = false;
  is_known_ = false;
}

template <typename Scalar>
void BlockBaseline<Scalar>::advance(double step_s) {
  states_[kLevel] += static_cast<Scalar>(step_s) * states_[kSlope];
  covariance_.row(kLevel) += step_s * covariance_.row(kSlope);
  covariance_.col(kLevel) += step_s * covariance_.col(kSlope);
  covariance_(kLevel, kLevel) += step_s * level_walk(memory_s_);
  covariance_(kSlope, kSlope) += step_s * slope_walk(memory_s_);
  covariance_.diagonal().tail(std::ssize(amplitudes_)).array() += step_s * kAmplitudeWalk;
}

template <typename Scalar>
void BlockBaseline<Scalar>::drop_past_blocks(double time_s) {
  const std::size_t lasting = timing_->times.first_lasting(time_s);
  while (!amplitudes_.empty() && amplitudes_.front().end <= lasting) {
    amplitudes_.pop_front();
    std::vector<int> kept(states_.size());
    std::iota(kept.begin(), kept.end(), 0);
    kept.erase(kept.begin() + kFirstAmplitude);
    covariance_ = covariance_(kept, kept).eval();
    states_.erase(states_.begin() + kFirstAmplitude);
  }
}

template <typename Scalar>
bool BlockBaseline<Scalar>::add_begun_blocks(double time_s) {
  const std::size_t before = next_block_;
  const auto& blocks = timing_->times.blocks;
  for (const std::size_t begun = timing_->times.begun_by(time_s); next_block_ < begun;
       ++next_block_) {
    if (!amplitudes_.empty() &&
        blocks[next_block_].onset_s < blocks[amplitudes_.back().first].onset_s + kResolutionS) {
      ++amplitudes_.back().end;
      continue;
    }
    amplitudes_.push_back({next_block_, next_block_ + 1});
    states_.push_back(Values::Zero(states_[kLevel].size()));
    const auto count = std::ssize(states_);
    covariance_.conservativeResizeLike(Eigen::MatrixXd::Zero(count, count));
    covariance_(count - 1, count - 1) = kAmplitudeVariance;
  }
  return next_block_ > before;
}

template <typename Scalar>
void BlockBaseline<Scalar>::learn(const Values& above_baseline, Eigen::VectorXd regressors,
                                  double time_s) {
  surprise_ = above_baseline;
  int state = kFirstAmplitude;
  for (const Blocks& blocks : amplitudes_) {
    regressors[state] = timing_->times.response(blocks.first, blocks.end, time_s);
    surprise_ -= static_cast<Scalar>(regressors[state]) * states_[state];
    ++state;
  }
  const Eigen::VectorXd spread = covariance_ * regressors;
  const Eigen::VectorXd gains =
      spread / (regressors.dot(spread) + kUnitS / timing_->repetition_time_s);
  covariance_.noalias() -= gains * spread.transpose();
  for (int i = 0; i < gains.size(); ++i) states_[i] += static_cast<Scalar>(gains[i]) * surprise_;
}

template class BlockBaseline<float>;
template class BlockBaseline<double>;

}  // namespace boldloop
