#pragma once

#include "client/client.h"

namespace inkwell::client_internal {

// Some calls take as long as they take, but the wait for an absent daemon keeps the usual limit.
inline absl::Status LiftDefaultDeadline(Client& client, CallOptions& options) {
  if (options.timeout) return absl::OkStatus();
  options.timeout = absl::InfiniteDuration();
  return client.ListMigrations("").status();
}

}  // namespace inkwell::client_internal
