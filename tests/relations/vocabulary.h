// Short names for writing query trees.
#pragma once

#include "client/relation.h"

namespace inkwell::test {

using namespace rel;  // NOLINT(google-build-using-namespace): the builders are the tests' language.

inline constexpr auto kBool = v1::SCALAR_KIND_BOOL;
inline constexpr auto kInt32 = v1::SCALAR_KIND_INT32;
inline constexpr auto kInt64 = v1::SCALAR_KIND_INT64;
inline constexpr auto kDecimal = v1::SCALAR_KIND_DECIMAL;
inline constexpr auto kString = v1::SCALAR_KIND_STRING;
inline constexpr auto kDate = v1::SCALAR_KIND_DATE;
inline constexpr auto kInstant = v1::SCALAR_KIND_INSTANT;
inline constexpr auto kFirst = v1::SortKey::NULLS_FIRST;
inline constexpr auto kLast = v1::SortKey::NULLS_LAST;

inline v1::Expression Null() { return Constant(nullptr); }

}  // namespace inkwell::test
