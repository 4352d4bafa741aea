#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace inkwell::test {

// A new private directory, removed with its contents on destruction. Its path is short enough to
// hold Unix sockets: it is under TMPDIR if that allows, else under /tmp.
class TempDirectory {
 public:
  TempDirectory();
  ~TempDirectory();
  TempDirectory(const TempDirectory&) = delete;
  TempDirectory& operator=(const TempDirectory&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::string File(std::string_view name) const { return path_ / name; }

  // The names in the directory, sorted.
  std::vector<std::string> List() const;

 private:
  std::filesystem::path path_;
};

// The bytes of a file; empty if it cannot be read.
std::string ReadFile(const std::filesystem::path& path);
void WriteFile(const std::filesystem::path& path, std::string_view bytes);

}  // namespace inkwell::test
