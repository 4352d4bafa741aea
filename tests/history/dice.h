#pragma once

#include <cstdint>
#include <random>

#include "tests/support/trial.h"

namespace inkwell::test {

// One thread's random choices, which follow from the seed of the trial and `stream`.
class Dice {
 public:
  explicit Dice(uint32_t stream) : engine_(uint64_t{TrialSeed()} << 32 | stream) {}

  int Below(size_t limit) { return static_cast<int>(engine_() % limit); }
  bool OneIn(int times) { return Below(times) == 0; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace inkwell::test
