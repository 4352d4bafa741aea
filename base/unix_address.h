#pragma once

#include <absl/status/statusor.h>
#include <sys/un.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/poller.h"

namespace inkwell {

// The path in "unix:PATH" or "unix:///PATH". Nothing for any other address.
std::optional<std::string_view> SocketPathOf(std::string_view address);

// The framed socket that goes with the gRPC socket at `path`.
std::string FramedSocketPath(std::string_view path);

inline constexpr size_t kMaxSocketPath = sizeof(sockaddr_un::sun_path) - 1;

// The sockets do not block. A failure has the code for its errno, and that errno's text.
absl::StatusOr<Descriptor> ConnectToSocket(std::string_view path);
absl::StatusOr<Descriptor> ListenOnSocket(std::string_view path);

}  // namespace inkwell
