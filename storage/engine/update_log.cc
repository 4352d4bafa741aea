#include "storage/engine/update_log.h"

#include <absl/strings/numbers.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/file.h"
#include "storage/errors.h"

namespace inkwell::storage {
namespace {

constexpr char kPositionSuffix[] = "-txid";

}  // namespace

UpdateLog::UpdateLog(std::filesystem::path database, boost::scope::unique_fd events)
    : database_(std::move(database)), name_(database_.filename()), events_(std::move(events)) {}

absl::StatusOr<UpdateLog> UpdateLog::Watch(const std::filesystem::path& database) {
  namespace fs = std::filesystem;
  boost::scope::unique_fd events(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  std::error_code error;
  const fs::path file = fs::weakly_canonical(fs::absolute(database, error), error);
  if (!events || inotify_add_watch(events.get(), file.parent_path().c_str(),
                                   IN_MODIFY | IN_MOVE | IN_DELETE) < 0) {
    return kCannotOpen("cannot watch the directory of ", database.string(), ": ",
                       std::generic_category().message(errno));
  }
  UpdateLog log(file, std::move(events));
  if (!log.ReadPosition()) {
    return kCannotOpen("--follow needs the position that litestream restore -f keeps in ",
                       database.string(), kPositionSuffix);
  }
  log.whole_ = fs::last_write_time(file, error) <= log.position_time_;
  return log;
}

void UpdateLog::CatchUp() {
  alignas(inotify_event) char bytes[4096];
  bool has_new_position = false;
  for (ssize_t size = 0; !detached_ && (size = read(events_.get(), bytes, sizeof bytes)) > 0;) {
    for (const char* next = bytes; next < bytes + size && !detached_;) {
      const auto& event = *reinterpret_cast<const inotify_event*>(next);
      next += sizeof event + event.len;
      const std::string_view name = event.len > 0 ? event.name : "";
      const bool has_lost_events = (event.mask & IN_Q_OVERFLOW) != 0;
      if (has_lost_events || (name == name_ && event.mask == IN_MODIFY)) {
        whole_ = false;
        ++version_;
      } else if (event.mask == IN_MOVED_TO && name == name_ + kPositionSuffix) {
        whole_ = has_new_position = true;
      }
      detached_ = name.empty() || (name == name_ && event.mask != IN_MODIFY);
    }
  }
  if (has_new_position && !detached_) ReadPosition();
}

bool UpdateLog::ReadPosition() {
  const std::string path = database_.string() + kPositionSuffix;
  std::error_code error;
  const auto time = std::filesystem::last_write_time(path, error);
  uint64_t position = 0;
  if (error || !absl::SimpleHexAtoi(ReadWholeFile(path).value_or(""), &position)) return false;
  position_ = position;
  position_time_ = time;
  return true;
}

}  // namespace inkwell::storage
