#include "server/rpc/gate.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "storage/errors.h"

namespace inkwell::server {

absl::Status Permit(Role caller, Role needed, std::string_view what) {
  constexpr ErrorKind kUnauthenticated{absl::StatusCode::kUnauthenticated, "UNAUTHENTICATED"};
  if (caller >= needed) return absl::OkStatus();
  if (caller == Role::kNobody) {
    return kUnauthenticated("the call needs a known token, as \"authorization: Bearer TOKEN\"");
  }
  return storage::kRoleTooLow(what, " needs the role ", RoleName(needed), ", and the caller has ",
                              RoleName(caller));
}

Role Gate::RoleOf(const grpc::ServerContext& call) const {
  constexpr std::string_view kScheme = "Bearer ";
  if (const std::shared_ptr<const TokenFile> tokens = tokens_) {
    const auto header = call.client_metadata().find("authorization");
    if (header != call.client_metadata().end()) {
      const std::string_view value(header->second.data(), header->second.size());
      if (!absl::StartsWithIgnoreCase(value, kScheme)) return Role::kNobody;
      return tokens->RoleOf(absl::StripAsciiWhitespace(value.substr(kScheme.size())));
    }
  }
  const bool on_socket = !defaults_.has_network || call.peer().starts_with("unix");
  return on_socket ? defaults_.socket : defaults_.network;
}

}  // namespace inkwell::server
