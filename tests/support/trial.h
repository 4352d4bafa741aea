// The seed and the size of a suite that has a quick form (./dev test) and a long one (./dev soak).
#pragma once

#include <absl/strings/numbers.h>

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string_view>

namespace inkwell::test {

inline bool IsLongForm() { return std::getenv("INKWELL_SOAK") != nullptr; }

template <typename T>
T QuickOrLong(T quick, T long_form) {
  return IsLongForm() ? long_form : quick;
}

// INKWELL_SEED, or a fixed one. It is printed, so that the output of any failure has it.
inline uint32_t TrialSeed() {
  static const uint32_t kSeed = [] {
    const char* const text = std::getenv("INKWELL_SEED");
    uint32_t seed = 1;
    if (text != nullptr && !absl::SimpleAtoi(text, &seed)) {
      std::cerr << "INKWELL_SEED must be a number from 0 to 4294967295\n";
      std::exit(2);
    }
    std::cout << "[ SEED     ] repeat with INKWELL_SEED=" << seed << '\n' << std::flush;
    return seed;
  }();
  return kSeed;
}

// Prints a figure for docs/internals/reliability.md.
template <typename T>
void ReportCount(std::string_view what, const T& count) {
  std::cout << "[ COUNT    ] " << what << ": " << count << '\n' << std::flush;
}

}  // namespace inkwell::test
