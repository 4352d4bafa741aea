// Pages of the outbox, from the open snapshot.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>

#include "inkwell/v1/outbox.pb.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// How many entries a request's `max_commits` asks for.
absl::StatusOr<int64_t> PageLength(uint32_t max_commits);

// The page stops before it would pass `max_bytes`, but takes its first entry whole.
absl::Status ReadOutbox(Connection& connection, const v1::ReadOutboxRequest& request,
                        size_t max_bytes, v1::ReadOutboxResponse& response);

struct SubscriptionPage {
  std::string message;  // A serialised v1::SubscribeResponse, of which the rest tells.
  std::string epoch;
  uint64_t cursor = 0;
  bool has_entries = false;
  bool caught_up = false;
};

// The first page of `request`. Fails with kUnknownConsumer until RegisterConsumer has committed.
// Subscribers that are at the same cursor in one snapshot share the work.
absl::StatusOr<SubscriptionPage> ReadSubscriptionPage(Connection& connection,
                                                      const v1::SubscribeRequest& request);

}  // namespace inkwell::storage
