// Who a caller is, and whether that is enough.
#pragma once

#include <absl/status/status.h>
#include <grpcpp/server_context.h>

#include <atomic>
#include <memory>
#include <string_view>

#include "proto/support/tokens.h"

namespace inkwell::server {

// The one check of a role, for every kind of call. `what` names the action in a refusal.
absl::Status Permit(Role caller, Role needed, std::string_view what);

// Gives each call its role. A token decides if the call has one. Thread-safe.
class Gate {
 public:
  struct Defaults {
    Role socket = Role::kAdmin;  // On a Unix socket.
    Role network = Role::kNobody;
    bool has_network = false;
  };

  explicit Gate(Defaults defaults) : defaults_(defaults) {}

  void SetTokens(TokenFile tokens) {
    tokens_ = std::make_shared<const TokenFile>(std::move(tokens));
  }

  Role RoleOf(const grpc::ServerContext& call) const;

 private:
  const Defaults defaults_;
  std::atomic<std::shared_ptr<const TokenFile>> tokens_;
};

}  // namespace inkwell::server
