// Who a caller is, and whether that is enough.
#pragma once

#include <absl/status/status.h>

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/tokens.h"

namespace inkwell::server {

// The one check of a role, for every kind of call. `what` names the action in a refusal.
absl::Status Permit(Role caller, Role needed, std::string_view what);

// What a transport knows of a caller. The texts last as long as the call.
struct Credentials {
  std::optional<std::string_view> authorization;  // The header of that name.
  std::string_view program;                       // What the caller says that it is.
  std::string network_address;                    // Empty on a Unix socket.
};

struct Caller {
  Role role = Role::kNobody;
  std::string name;  // For operators: its token's name, else its program and address.
};

// Gives each call its role. A token decides if the call has one. Thread-safe.
class Gate {
 public:
  struct Defaults {
    Role socket = Role::kAdmin;  // On a Unix socket.
    Role network = Role::kNobody;
  };

  explicit Gate(Defaults defaults) : defaults_(defaults) {}

  void SetTokens(TokenFile tokens) {
    tokens_ = std::make_shared<const TokenFile>(std::move(tokens));
  }

  Caller Identify(const Credentials& credentials) const;

 private:
  const Defaults defaults_;
  std::atomic<std::shared_ptr<const TokenFile>> tokens_;
};

}  // namespace inkwell::server
