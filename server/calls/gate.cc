#include "server/calls/gate.h"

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

Caller Gate::Identify(const Credentials& credentials) const {
  constexpr std::string_view kScheme = "Bearer ";
  constexpr size_t kMaxProgramSize = 100;
  const std::shared_ptr<const TokenFile> tokens = tokens_;
  if (const auto header = credentials.authorization; header && tokens) {
    if (!absl::StartsWithIgnoreCase(*header, kScheme)) return {};
    const TokenFile::Entry* const token =
        tokens->Find(absl::StripAsciiWhitespace(header->substr(kScheme.size())));
    return token != nullptr ? Caller{token->role, token->name} : Caller();
  }
  const std::string_view program = credentials.program.substr(0, kMaxProgramSize);
  if (credentials.network_address.empty()) return {defaults_.socket, std::string(program)};
  return {defaults_.network, absl::StrCat(program, " at ", credentials.network_address)};
}

}  // namespace inkwell::server
