#include "imaging/kernels.hpp"

#include <algorithm>

// Highway includes this file once more for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "imaging/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace boldloop::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Wide = hn::ScalableTag<float>;
using Single = hn::CappedTag<float, 1>;

template <class V>
HWY_INLINE V lerp(V low, V high, V fraction) {
  return hn::MulAdd(hn::Sub(high, low), fraction, low);
}

/// The lower neighbour along one axis, and the fraction of the way to the upper one.
template <class D>
HWY_INLINE auto locate(D d, const Sampling& job, std::size_t axis, std::size_t at,
                       hn::Vec<D>& fraction, hn::Vec<D>& outside) {
  const float* row = &job.to_index[4 * axis];
  auto index = hn::Set(d, row[3]);
  for (std::size_t i = 0; i < 3; ++i) {
    index = hn::MulAdd(hn::Set(d, row[i]), hn::LoadU(d, job.points[i] + at), index);
  }
  const auto last = static_cast<float>(job.size[axis] - 1);
  // Written so that an index which is not a number becomes 0.
  const auto clamped =
      hn::Min(hn::IfThenElseZero(hn::Gt(index, hn::Zero(d)), index), hn::Set(d, last));
  const auto lower = hn::ConvertTo(hn::RebindToSigned<D>(),
                                   hn::Min(clamped, hn::Set(d, std::max(last - 1, 0.0F))));
  fraction = hn::Sub(clamped, hn::ConvertTo(d, lower));
  outside = hn::Max(outside, hn::Abs(hn::Sub(index, clamped)));
  return lower;
}

template <class D>
HWY_INLINE std::size_t sample_from(D d, const Sampling job, std::size_t at) {
  const hn::RebindToSigned<D> di;
  const int row = job.size[0];
  const int slice = row * job.size[1];
  const int next_x = job.size[0] > 1 ? 1 : 0;
  const int next_y = job.size[1] > 1 ? row : 0;
  const int next_z = job.size[2] > 1 ? slice : 0;
  for (; at + hn::Lanes(d) <= job.count; at += hn::Lanes(d)) {
    auto fx = hn::Zero(d);
    auto fy = fx;
    auto fz = fx;
    auto outside = fx;
    auto corner = locate(d, job, 0, at, fx, outside);
    corner = hn::Add(corner, hn::Mul(locate(d, job, 1, at, fy, outside), hn::Set(di, row)));
    corner = hn::Add(corner, hn::Mul(locate(d, job, 2, at, fz, outside), hn::Set(di, slice)));
    const auto along_x = [&](int offset) HWY_ATTR {
      return lerp(hn::GatherIndex(d, job.image + offset, corner),
                  hn::GatherIndex(d, job.image + offset + next_x, corner), fx);
    };
    const auto below = lerp(along_x(0), along_x(next_y), fy);
    const auto above = lerp(along_x(next_z), along_x(next_z + next_y), fy);
    hn::StoreU(lerp(below, above, fz), d, job.values + at);
    if (job.inside != nullptr) {
      const auto inside = hn::NegMulAdd(outside, hn::Set(d, 2), hn::Set(d, 1));
      hn::StoreU(hn::Max(inside, hn::Zero(d)), d, job.inside + at);
    }
  }
  return at;
}

void sample(const Sampling& job) { sample_from(Single(), job, sample_from(Wide(), job, 0)); }

template <std::size_t kTaps, class D>
HWY_INLINE std::size_t weighted_sum_from(D d, std::span<const float* const, kTaps> rows,
                                         const float* HWY_RESTRICT weights, std::span<float> out,
                                         std::size_t at) {
  for (; at + hn::Lanes(d) <= out.size(); at += hn::Lanes(d)) {
    auto total = hn::Zero(d);
    for (std::size_t tap = 0; tap < rows.size(); ++tap) {
      total = hn::MulAdd(hn::Set(d, weights[tap]), hn::LoadU(d, rows[tap] + at), total);
    }
    hn::StoreU(total, d, out.data() + at);
  }
  return at;
}

void weighted_sum(std::span<const float* const> rows, std::span<const float> weights,
                  std::span<float> out) {
  std::size_t done = 0;
  if (rows.size() == 3) {  // The realigner's case; local copies stay in registers.
    const std::array<const float*, 3> three{rows[0], rows[1], rows[2]};
    const std::array<float, 3> taps{weights[0], weights[1], weights[2]};
    done = weighted_sum_from(Wide(), std::span(three), taps.data(), out, 0);
  } else {
    done = weighted_sum_from(Wide(), rows, weights.data(), out, 0);
  }
  weighted_sum_from(Single(), rows, weights.data(), out, done);
}

/// Adds up term(tag, i). Short stretches in float, joined in double, keep the rounding small.
template <class Term>
HWY_INLINE double accumulate(std::size_t count, Term term) {
  const Wide d;
  const std::size_t step = 2 * hn::Lanes(d);
  double total = 0;
  std::size_t at = 0;
  while (at + step <= count) {
    auto even = hn::Zero(d);
    auto odd = even;
    for (int turn = 0; turn < 32 && at + step <= count; ++turn, at += step) {
      even = hn::Add(even, term(d, at));
      odd = hn::Add(odd, term(d, at + hn::Lanes(d)));
    }
    total += hn::GetLane(hn::SumOfLanes(d, hn::Add(even, odd)));
  }
  for (; at < count; ++at) total += hn::GetLane(term(Single(), at));
  return total;
}

double dot(std::span<const float> a, const float* b) {
  return accumulate(a.size(), [=](auto d, std::size_t at) HWY_ATTR {
    return hn::Mul(hn::LoadU(d, a.data() + at), hn::LoadU(d, b + at));
  });
}

double sum(std::span<const float> values) {
  return accumulate(values.size(), [=](auto d, std::size_t at)
                                       HWY_ATTR { return hn::LoadU(d, values.data() + at); });
}

template <typename Stored>
HWY_INLINE void widen(const Stored* in, std::span<float> out) {
  const Wide d;
  std::size_t at = 0;
  for (; at + hn::Lanes(d) <= out.size(); at += hn::Lanes(d)) {
    const auto stored = hn::LoadU(hn::Rebind<Stored, Wide>(), in + at);
    hn::StoreU(hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<Wide>(), stored)), d, &out[at]);
  }
  for (; at < out.size(); ++at) out[at] = in[at];
}

void widen_signed(const std::int16_t* in, std::span<float> out) { widen(in, out); }
void widen_unsigned(const std::uint16_t* in, std::span<float> out) { widen(in, out); }

}  // namespace
}  // namespace boldloop::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace boldloop::kernels {

HWY_EXPORT(sample);
HWY_EXPORT(weighted_sum);
HWY_EXPORT(dot);
HWY_EXPORT(sum);
HWY_EXPORT(widen_signed);
HWY_EXPORT(widen_unsigned);

void sample(const Sampling& job) { HWY_DYNAMIC_DISPATCH(sample)(job); }

void weighted_sum(std::span<const float* const> rows, std::span<const float> weights,
                  std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(weighted_sum)(rows, weights, out);
}

double dot(std::span<const float> a, const float* b) { return HWY_DYNAMIC_DISPATCH(dot)(a, b); }

double sum(std::span<const float> values) { return HWY_DYNAMIC_DISPATCH(sum)(values); }

void widen_signed(const std::int16_t* in, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(widen_signed)(in, out);
}

void widen_unsigned(const std::uint16_t* in, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(widen_unsigned)(in, out);
}

}  // namespace boldloop::kernels
#endif
