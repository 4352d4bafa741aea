// The quick form of ./dev fuzz: the same harnesses, with no guidance by coverage.
#include <absl/strings/escaping.h>
#include <gtest/gtest.h>

#include <random>

#include "tests/fuzz/harness.h"
#include "tests/support/trial.h"

namespace inkwell::fuzz {
namespace {

// Replaces a few bytes with a few of the donor's, or with any one byte.
std::string Splice(std::string_view input, std::string_view donor, uint32_t seed) {
  std::minstd_rand random(seed);
  std::string piece(donor.substr(random() % (donor.size() + 1)));
  piece.resize(std::min<size_t>(piece.size(), random() % 2 == 0 ? 1 : random() % 12));
  if (random() % 8 == 0) piece = static_cast<char>(random());
  const size_t start = random() % (input.size() + 1);
  return std::string(input).replace(start, random() % 3, piece);
}

class FuzzTest : public testing::TestWithParam<Harness> {
 protected:
  static bool Accepts(const std::string& input) {
    const absl::StatusOr<bool> accepted = GetParam().check(input);
    EXPECT_TRUE(accepted.ok()) << accepted.status() << "\ninput: " << absl::CEscape(input);
    return accepted.value_or(false);
  }
};

TEST_P(FuzzTest, SeedsAndPastFindingsBreakNoRule) {
  EXPECT_GT(std::ranges::count_if(GetParam().StartingInputs(), Accepts), 0);
}

TEST_P(FuzzTest, MutationsBreakNoRule) {
  const Inputs inputs = GetParam().StartingInputs();
  const auto mutate = GetParam().mutate != nullptr ? GetParam().mutate : Splice;
  const int rounds = GetParam().mutate != nullptr ? 150 : 600;
  std::mt19937 random(test::TrialSeed());
  int accepted = 0;
  for (int round = 0; round < rounds && !HasFailure(); ++round) {
    const std::string& input = inputs[random() % inputs.size()];
    const std::string& donor = inputs[random() % inputs.size()];
    accepted += Accepts(mutate(input, donor, random())) ? 1 : 0;
  }
  EXPECT_GT(accepted, rounds / 50);
  EXPECT_LT(accepted, rounds);
}

INSTANTIATE_TEST_SUITE_P(, FuzzTest, testing::ValuesIn(AllHarnesses()),
                         [](const auto& each) { return std::string(each.param.name); });

}  // namespace
}  // namespace inkwell::fuzz
