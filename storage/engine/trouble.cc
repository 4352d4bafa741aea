#include "storage/engine/trouble.h"

#include <spdlog/spdlog.h>

#include <atomic>

#include "base/text.h"
#include "storage/errors.h"
#include "storage/settings.h"

namespace inkwell::storage {
namespace {

constexpr Duration kQuietBetweenTroubles = std::chrono::minutes(10);

struct Trouble {
  const ErrorKind& kind;
  std::string_view advice;
  std::atomic<TimePoint> news_again_at = TimePoint::min();
};

}  // namespace

void LogIfTroubling(const absl::Status& status) {
  static Trouble troubles[] = {
      {kCorrupt, "run `inkwell check`, and restore a backup if it finds damage"},
      {kDiskFull, "free some space, and writes will resume by themselves"},
      {kIoError, "check the disk and the kernel's log"},
  };
  for (Trouble& trouble : troubles) {
    if (!trouble.kind.Is(status)) continue;
    const TimePoint now = Clock::now();
    if (trouble.news_again_at.exchange(now + kQuietBetweenTroubles) > now) return;
    spdlog::error("{}; {}", Printable(status.message()), trouble.advice);
  }
}

}  // namespace inkwell::storage
