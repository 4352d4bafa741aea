// What libFuzzer (fuzzer.cc) and the quick test (fuzz_test.cc) both run.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Makes a harness fail unless `rule` holds.
#define INKWELL_REQUIRE(rule) \
  if (!(rule)) return ::inkwell::fuzz::BrokenRule(#rule, __FILE__, __LINE__)

namespace inkwell::fuzz {

using Inputs = std::vector<std::string>;

struct Harness {
  // The seeds, and the files in tests/fuzz/findings/NAME.
  Inputs StartingInputs() const;

  std::string_view name;
  // Says whether the parser accepted the input. An error is a fault in the product.
  absl::StatusOr<bool> (*check)(std::string_view input);
  Inputs (*seeds)();
  // For inputs that a change of bytes would nearly always spoil. May be null.
  std::string (*mutate)(std::string_view input, std::string_view donor, uint32_t seed) = nullptr;
};

Harness ScalarsHarness();
Harness DocumentsHarness();
Harness ScriptsHarness();
Harness RelationsHarness();
Harness ImportsHarness();
Harness HttpHarness();
Harness LeavesHarness();

std::vector<Harness> AllHarnesses();

absl::Status BrokenRule(std::string_view rule, std::string_view file, int line);

}  // namespace inkwell::fuzz
