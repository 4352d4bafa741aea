#include "tests/faults/disk.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "tests/support/temp_directory.h"

namespace inkwell::test {
namespace {

constexpr size_t kSector = 512;

void Overwrite(std::string& file, size_t offset, std::string_view bytes) {
  if (file.size() < offset + bytes.size()) file.resize(offset + bytes.size());
  bytes.copy(file.data() + offset, bytes.size());
}

void ApplyWhole(const DiskEvent& change, std::string& file) {
  if (change.kind == DiskEvent::Kind::kTruncate) return file.resize(change.offset);
  Overwrite(file, change.offset, *change.bytes);
}

void ApplyTorn(const DiskEvent& write, std::string& file, Random& random) {
  const std::string_view bytes = *write.bytes;
  const size_t one_lost_in = 2 + Below(16, random);
  for (size_t done = 0; done < bytes.size();) {
    const size_t size = kSector - ((write.offset + done) % kSector);
    if (Below(one_lost_in, random) != 0) {
      Overwrite(file, write.offset + done, bytes.substr(done, size));
    }
    done += size;
  }
}

std::string WhatSurvives(std::string file, std::vector<DiskEvent> changes, Random& random) {
  const size_t synced_size = file.size();
  // Light damage matters most: it leaves a WAL that is valid for a long way.
  constexpr std::array<size_t, 5> kPercentages = {0, 2, 10, 50, 100};
  const size_t dropped = kPercentages[Below(kPercentages.size(), random)];
  const size_t torn = kPercentages[Below(kPercentages.size(), random)];
  if (Below(2, random) == 0) std::ranges::shuffle(changes, random);
  for (const DiskEvent& change : changes) {
    if (Below(100, random) < dropped) continue;
    if (change.kind == DiskEvent::Kind::kWrite && Below(100, random) < torn) {
      ApplyTorn(change, file, random);
    } else {
      ApplyWhole(change, file);
    }
  }
  if (file.size() > synced_size && Below(4, random) == 0) {
    file.resize(synced_size + Below(file.size() - synced_size, random));
  }
  return file;
}

}  // namespace

void Disk::Apply(const DiskEvent& event) {
  using enum DiskEvent::Kind;
  if (event.kind == kSyncDirectory) {
    stored_names_ = cached_names_;
    return;
  }
  if (event.kind == kUnlink) {
    cached_names_.erase(event.file);
    return;
  }
  const auto [name, is_new] = cached_names_.try_emplace(event.file, files_.size());
  File& file = is_new ? files_.emplace_back() : files_[name->second];
  if (event.kind == kWrite || event.kind == kTruncate) {
    ApplyWhole(event, file.cached);
    file.unsynced.push_back(event);
  }
  if (event.kind == kSync) {
    const auto end = file.unsynced.end() - std::min(event.offset, file.unsynced.size());
    std::for_each(file.unsynced.begin(), end,
                  [&](const DiskEvent& change) { ApplyWhole(change, file.stored); });
    file.unsynced.erase(file.unsynced.begin(), end);
  }
  if (event.kind == kFailedSync) file.unsynced.clear();
}

void Disk::SaveCached(const std::filesystem::path& directory) const {
  for (const auto& [name, index] : cached_names_) WriteFile(directory / name, files_[index].cached);
}

void Disk::SaveAfterPowerLoss(const std::filesystem::path& directory, Random& random) const {
  Directory names = stored_names_;
  for (const auto& [name, index] : stored_names_) {
    if (!cached_names_.contains(name) && Below(2, random) == 0) names.erase(name);
  }
  for (const auto& [name, index] : cached_names_) {
    if (Below(2, random) == 0) names[name] = index;
  }
  for (const auto& [name, index] : names) {
    WriteFile(directory / name, WhatSurvives(files_[index].stored, files_[index].unsynced, random));
  }
}

}  // namespace inkwell::test
