#include "server/readiness.h"

#include <absl/cleanup/cleanup.h>
#include <absl/status/status.h>
#include <spdlog/spdlog.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdlib>

#include "base/text.h"

namespace inkwell::server {
namespace {

// `name` is a path, or '@' and a name in the abstract namespace.
absl::Status SendDatagram(std::string_view name, std::string_view message) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (name.size() > sizeof(address.sun_path)) return absl::ErrnoToStatus(ENAMETOOLONG, name);
  name.copy(address.sun_path, name.size());
  if (name.starts_with('@')) address.sun_path[0] = '\0';
  const int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (sender < 0) return absl::ErrnoToStatus(errno, name);
  const absl::Cleanup closer = [sender] { close(sender); };
  if (sendto(sender, message.data(), message.size(), 0, reinterpret_cast<const sockaddr*>(&address),
             offsetof(sockaddr_un, sun_path) + name.size()) < 0) {
    return absl::ErrnoToStatus(errno, name);
  }
  return absl::OkStatus();
}

}  // namespace

void NotifyServiceManager(std::string_view state) {
  const std::string_view name = absl::NullSafeStringView(std::getenv("NOTIFY_SOCKET"));
  if (name.empty()) return;
  if (const absl::Status sent = SendDatagram(name, state); !sent.ok()) {
    spdlog::warn("cannot send {} to NOTIFY_SOCKET {}", state, Printable(sent.message()));
  }
}

void FeedWatchdog() {
  if (std::getenv("WATCHDOG_USEC") != nullptr) NotifyServiceManager("WATCHDOG=1");
}

}  // namespace inkwell::server
