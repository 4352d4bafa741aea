#include "tests/support/temp_directory.h"

#include <absl/log/check.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>

namespace inkwell::test {

TempDirectory::TempDirectory() {
  constexpr size_t kLongestParent = 60;  // A socket's path holds 107 bytes.
  const char* parent = std::getenv("TMPDIR");
  if (parent == nullptr || *parent != '/' || std::strlen(parent) > kLongestParent) parent = "/tmp";
  std::string pattern = std::filesystem::path(parent) / "inkwell-XXXXXX";
  PCHECK(mkdtemp(pattern.data()) != nullptr) << pattern;
  path_ = pattern;
}

TempDirectory::~TempDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::vector<std::string> TempDirectory::List() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path_)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::string ReadFile(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

void WriteFile(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  CHECK(file << bytes << std::flush) << path;
}

}  // namespace inkwell::test
