#include "tests/fuzz/harness.h"

#include <absl/strings/str_cat.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>

namespace inkwell::fuzz {

Inputs Harness::StartingInputs() const {
  Inputs inputs = seeds();
  const auto directory = std::filesystem::path("tests/fuzz/findings") / name;
  if (!exists(directory)) return inputs;
  const std::set<std::filesystem::path> files(std::filesystem::directory_iterator(directory), {});
  for (const std::filesystem::path& file : files) {
    std::ifstream stream(file, std::ios::binary);
    inputs.emplace_back(std::istreambuf_iterator<char>(stream), std::istreambuf_iterator<char>());
  }
  return inputs;
}

std::vector<Harness> AllHarnesses() {
  return {ScalarsHarness(), DocumentsHarness(), ScriptsHarness(), RelationsHarness(),
          ImportsHarness(), HttpHarness(),      LeavesHarness()};
}

absl::Status BrokenRule(std::string_view rule, std::string_view file, int line) {
  return absl::InternalError(absl::StrCat(file, ":", line, ": not true: ", rule));
}

}  // namespace inkwell::fuzz
