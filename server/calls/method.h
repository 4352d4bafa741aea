// How a handler is declared.
#pragma once

#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>
#include <google/protobuf/message.h>

#include <atomic>
#include <memory>
#include <span>
#include <string_view>

#include "server/calls/effective_flag.h"
#include "server/calls/gate.h"
#include "storage/engine/engine.h"

namespace inkwell::server {

using google::protobuf::Message;

// With kNone, the planner has made the response itself.
enum class Access { kNone, kRead, kWrite, kExclusiveWrite, kOutsideTransaction };

// Where an operation runs, and its work there; see storage::Job::Run.
struct Plan {
  Access access;
  absl::AnyInvocable<absl::Status(storage::Connection&)> run;

  // For a write that must keep its work and still fail. Its `run` sets this, each time, and
  // succeeds; the caller gets this status once the work is durable.
  std::unique_ptr<absl::Status> status_after_commit = nullptr;
};

// What a handler may know of its call. It lasts as long as the request and the response.
struct Context {
  storage::Engine& engine;
  storage::QuickReader* reader;  // For planning only.

  Role role = Role::kNobody;
  std::span<const EffectiveFlag> flags = {};

  // For a Pipeline call: whether writes sent before it are still to run, and the bytes of replies
  // that its client has not taken yet.
  bool follows_pending_writes = false;
  const std::atomic<size_t>* unsent_bytes = nullptr;

  // How large a response may be now.
  size_t MaxResponseSize() const;
};

class Call;
struct Arrival;

// One RPC: a planner for a unary one, which Pipeline shares, or else the maker of its calls.
struct Method {
  // Runs on an event loop, or for a large request beside one, so it checks and prepares but never
  // waits.
  using Planner = absl::StatusOr<Plan> (*)(const Context&, const Message& request,
                                           Message& response);

  std::string_view name;  // In full, without a leading "inkwell.v1.".
  Role role;              // The least that may call it. Writing needs kWrite, and DDL kAdmin.
  Planner plan = nullptr;
  Call* (*new_call)(Arrival) = nullptr;
  bool has_default_deadline = true;
  bool answers_under_overload = false;  // Other calls cannot take its places in --max-calls.
};

// The planner for `absl::StatusOr<Plan> Handler(const Context&, const Request&, Response&)`.
template <auto kHandler>
absl::StatusOr<Plan> Planned(const Context& context, const Message& request, Message& response) {
  return [&]<typename Request, typename Response>(
             absl::StatusOr<Plan> (*handler)(const Context&, const Request&, Response&)) {
    return handler(context, static_cast<const Request&>(request), static_cast<Response&>(response));
  }(kHandler);
}

// The planner for `absl::Status Operation(Connection&, const Request&, Response&)`, which needs no
// preparation.
template <Access kAccess, auto kOperation>
absl::StatusOr<Plan> Direct(const Context& /*context*/, const Message& request, Message& response) {
  return [&]<typename Request, typename Response>(
             absl::Status (*)(storage::Connection&, const Request&, Response&)) {
    return Plan{kAccess, [&request, &response](storage::Connection& connection) {
                  return kOperation(connection, static_cast<const Request&>(request),
                                    static_cast<Response&>(response));
                }};
  }(kOperation);
}

}  // namespace inkwell::server
