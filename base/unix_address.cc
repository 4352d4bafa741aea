#include "base/unix_address.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <sys/socket.h>

#include <cerrno>

namespace inkwell {
namespace {

template <typename Use>
absl::StatusOr<Descriptor> SocketFor(std::string_view path, Use use) {
  if (path.size() > kMaxSocketPath) return absl::ErrnoToStatus(ENAMETOOLONG, path);
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, path.size());
  Descriptor descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (descriptor && use(descriptor.get(), reinterpret_cast<const sockaddr*>(&address))) {
    return descriptor;
  }
  return absl::ErrnoToStatus(errno, path);
}

}  // namespace

std::optional<std::string_view> SocketPathOf(std::string_view address) {
  if (!absl::ConsumePrefix(&address, "unix:")) return std::nullopt;
  return address.starts_with("///") ? address.substr(2) : address;
}

std::string FramedSocketPath(std::string_view path) { return absl::StrCat(path, "-framed"); }

absl::StatusOr<Descriptor> ConnectToSocket(std::string_view path) {
  return SocketFor(path, [](int descriptor, const sockaddr* address) {
    return connect(descriptor, address, sizeof(sockaddr_un)) == 0;
  });
}

absl::StatusOr<Descriptor> ListenOnSocket(std::string_view path) {
  return SocketFor(path, [](int descriptor, const sockaddr* address) {
    return bind(descriptor, address, sizeof(sockaddr_un)) == 0 &&
           listen(descriptor, SOMAXCONN) == 0;
  });
}

}  // namespace inkwell
