// A model of a disk and the kernel's cache in front of it, which says what a crash may leave.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

namespace inkwell::test {

using Random = std::mt19937;

inline size_t Below(size_t bound, Random& random) { return random() % bound; }

// One thing that a program did to the files of a directory.
struct DiskEvent {
  enum class Kind { kOpen, kWrite, kTruncate, kSync, kFailedSync, kUnlink, kSyncDirectory };

  Kind kind;
  std::string file;
  // For kTruncate, the new size. For kSync, how many of the file's changes came after it began.
  size_t offset = 0;
  std::shared_ptr<const std::string> bytes;
};

class Disk {
 public:
  // As on Linux, what a failed sync should have stored stays in the cache and is never stored.
  void Apply(const DiskEvent& event);

  // Writes the files into `directory` as a process finds them after another was killed.
  void SaveCached(const std::filesystem::path& directory) const;

  // The same after a power failure. What was not synced is dropped, reordered and torn at sectors;
  // unsynced growth, creations and deletions may be lost.
  void SaveAfterPowerLoss(const std::filesystem::path& directory, Random& random) const;

 private:
  struct File {
    std::string cached;
    std::string stored;
    std::vector<DiskEvent> unsynced;
  };
  using Directory = std::map<std::string, size_t>;  // Positions in files_.

  std::vector<File> files_;
  Directory cached_names_;
  Directory stored_names_;
};

}  // namespace inkwell::test
