// libFuzzer's entry points, for the harness that INKWELL_HARNESS names; see tools/fuzz.sh.
#include <absl/log/check.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "tests/fuzz/harness.h"

namespace {

using inkwell::fuzz::Harness;

std::string_view Variable(const char* name) { return absl::NullSafeStringView(std::getenv(name)); }

const Harness& Chosen() {
  static const Harness kChosen = [] {
    const std::vector<Harness> all = inkwell::fuzz::AllHarnesses();
    const auto found = std::ranges::find(all, Variable("INKWELL_HARNESS"), &Harness::name);
    CHECK(found != all.end()) << "INKWELL_HARNESS names no harness";
    return *found;
  }();
  return kChosen;
}

// Zero tells libFuzzer that there is no new input.
size_t CopyIfFits(std::string_view input, char* out, size_t room) {
  return input.size() <= room ? input.copy(out, room) : 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

size_t LLVMFuzzerMutate(char* data, size_t size, size_t room);

int LLVMFuzzerInitialize(int*, char***) {
  int number = 0;
  for (const std::string& input : Chosen().StartingInputs()) {
    std::ofstream file(absl::StrCat(Variable("INKWELL_SEED_DIRECTORY"), "/", ++number));
    CHECK(file << input) << "cannot write to INKWELL_SEED_DIRECTORY";
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  CHECK_OK(Chosen().check({data, size}).status());
  return 0;
}

size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t room, unsigned seed) {
  if (Chosen().mutate == nullptr || seed % 8 == 0) return LLVMFuzzerMutate(data, size, room);
  return CopyIfFits(Chosen().mutate({data, size}, {data, size}, seed), data, room);
}

size_t LLVMFuzzerCustomCrossOver(const char* data, size_t size, const char* donor,
                                 size_t donor_size, char* out, size_t room, unsigned seed) {
  if (Chosen().mutate == nullptr) return 0;  // LLVMFuzzerMutate has a crossover of bytes.
  return CopyIfFits(Chosen().mutate({data, size}, {donor, donor_size}, seed), out, room);
}
}
// NOLINTEND(readability-identifier-naming)
