// Units and averages for what the size and soak tests measure.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace inkwell::test {

inline constexpr int64_t kKiB = 1024;
inline constexpr int64_t kMiB = 1024 * kKiB;

template <typename T>
T Median(std::vector<T> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

}  // namespace inkwell::test
