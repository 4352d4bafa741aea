// What a running daemon holds and has read, by the kernel's account.
#pragma once

#include <absl/log/check.h>
#include <absl/strings/str_cat.h>

#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <string>

#include "tests/support/daemon.h"

namespace inkwell::test {

// A sanitizer holds on to freed memory.
inline bool MemoryIsMeasurable() { return std::getenv("INKWELL_SANITIZED") == nullptr; }

inline std::string ProcPath(Daemon& daemon, std::string_view file) {
  return absl::StrCat("/proc/", daemon.process().pid(), "/", file);
}

inline int64_t ProcField(Daemon& daemon, std::string_view file, std::string_view label) {
  const std::string text = ReadFile(ProcPath(daemon, file));
  const size_t field = text.find(label);
  CHECK(field != std::string::npos) << "the daemon is not running:\n" << daemon.log();
  return std::stoll(text.substr(field + label.size()));
}

// Whether or not the kernel had them cached.
inline int64_t BytesRead(Daemon& daemon) { return ProcField(daemon, "io", "rchar:"); }

// Without the pages of the programs, which the kernel loads and drops as it likes.
inline int64_t ResidentBytes(Daemon& daemon) {
  return ProcField(daemon, "status", "RssAnon:") * 1024;
}

inline int64_t PeakResidentBytes(Daemon& daemon) {
  return ProcField(daemon, "status", "VmHWM:") * 1024;
}

inline int64_t Threads(Daemon& daemon) { return ProcField(daemon, "status", "Threads:"); }

inline int64_t Descriptors(Daemon& daemon) {
  return std::ranges::distance(std::filesystem::directory_iterator(ProcPath(daemon, "fd")));
}

}  // namespace inkwell::test
