#pragma once

#include <algorithm>
#include <utility>

#include <google/protobuf/repeated_field.h>

#include "base/error.hpp"
#include "imaging/geometry.hpp"

/// Between arrays and the repeated fields of messages.
namespace boldloop::fields {

/// The top three rows of an affine transform, as messages hold it.
using AffineRows = Eigen::Matrix<double, 3, 4, Eigen::RowMajor>;

template <typename Field, typename Values>
void fill(Field* field, const Values& values) {
  field->Add(values.data(), values.data() + values.size());
}

/// About a part of a model.
inline void require(bool holds, std::string_view part) {
  if (!holds) throw Error("its {} cannot be used. Train the model again.", part);
}

template <typename Scalar>
Eigen::ArrayX<Scalar> numbers(const google::protobuf::RepeatedField<Scalar>& field,
                              std::size_t count, std::string_view part) {
  const auto values = Eigen::ArrayX<Scalar>::Map(field.data(), field.size());
  require(std::cmp_equal(field.size(), count) && values.allFinite(), part);
  return values;
}

inline Affine affine_of(const google::protobuf::RepeatedField<double>& field,
                        std::string_view part) {
  Affine affine = Affine::Identity();
  affine.affine() = AffineRows::Map(numbers(field, AffineRows::SizeAtCompileTime, part).data());
  return affine;
}

inline bool rises_below(const google::protobuf::RepeatedField<std::uint32_t>& field,
                        std::size_t limit) {
  return field.empty() || (*field.rbegin() < limit &&
                           std::ranges::adjacent_find(field, std::greater_equal()) == field.end());
}

}  // namespace boldloop::fields
