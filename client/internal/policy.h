// When a call is sent again, and what its caller is told when it is not.
#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>
#include <google/protobuf/empty.pb.h>
#include <grpcpp/support/status.h>

#include <chrono>
#include <cstddef>

#include "inkwell/v1/admin.pb.h"
#include "inkwell/v1/commit.pb.h"
#include "inkwell/v1/database.pb.h"
#include "inkwell/v1/relation.pb.h"
#include "inkwell/v1/schema.pb.h"
#include "inkwell/v1/transition.pb.h"

namespace inkwell::client_internal {

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;

Deadline DeadlineAfter(absl::Duration timeout);

// For a request's `idle_timeout_ms`.
uint32_t IdleTimeoutMs(absl::Duration timeout);

// What running a request does, which decides whether it may run twice.
enum class Effect {
  kRead,
  kRepeatableWrite,  // A second run changes nothing more and gives the same answer.
  kWrite,
};

// A request that has no overload here is never sent twice.
inline Effect EffectOf(const google::protobuf::MessageLite&) { return Effect::kWrite; }
inline Effect EffectOf(const v1::QueryRequest&) { return Effect::kRead; }
inline Effect EffectOf(const v1::RunRelationRequest&) { return Effect::kRead; }
inline Effect EffectOf(const v1::CompileRelationRequest& request) {
  return request.template_name().empty() ? Effect::kRead : Effect::kRepeatableWrite;
}
inline Effect EffectOf(const v1::DescribeRequest&) { return Effect::kRead; }
inline Effect EffectOf(const v1::GetStatusRequest&) { return Effect::kRead; }
inline Effect EffectOf(const v1::ListActivityRequest&) { return Effect::kRead; }
inline Effect EffectOf(const v1::ListStatementsRequest&) { return Effect::kRead; }
inline Effect EffectOf(const v1::ListTablesRequest&) { return Effect::kRead; }
inline Effect EffectOf(const v1::ListEntityTypesRequest&) { return Effect::kRead; }
inline Effect EffectOf(const google::protobuf::Empty&) { return Effect::kRead; }
inline Effect EffectOf(const v1::ListTemplatesRequest&) { return Effect::kRead; }
inline Effect EffectOf(const v1::ListMigrationsRequest&) { return Effect::kRead; }
inline Effect EffectOf(const v1::BackupRequest&) { return Effect::kRead; }
inline Effect EffectOf(const v1::RegisterTemplateRequest&) { return Effect::kRepeatableWrite; }
inline Effect EffectOf(const v1::RecordBackupRequest&) { return Effect::kRepeatableWrite; }
inline Effect EffectOf(const v1::CommitRequest&) { return Effect::kRepeatableWrite; }
inline Effect EffectOf(const v1::CommitTransitionRequest&) { return Effect::kRepeatableWrite; }
inline Effect EffectOf(const v1::FindTransitionRequest&) { return Effect::kRead; }
inline Effect EffectOf(const v1::FindCreationRequest&) { return Effect::kRead; }
inline Effect EffectOf(const v1::ReconcileRequest&) { return Effect::kRead; }
inline Effect EffectOf(const v1::GetItemRequest&) { return Effect::kRead; }
inline Effect EffectOf(const v1::ReadOutboxRequest&) { return Effect::kRead; }
inline Effect EffectOf(const v1::ReadDotnetOutboxRequest&) { return Effect::kRead; }
inline Effect EffectOf(const v1::ListConsumersRequest&) { return Effect::kRead; }
inline Effect EffectOf(const v1::SubscribeRequest&) { return Effect::kRepeatableWrite; }
inline Effect EffectOf(const v1::PruneOutboxRequest&) { return Effect::kRepeatableWrite; }
inline Effect EffectOf(const v1::AcknowledgeRequest& request) {
  return request.has_expected_sequence() ? Effect::kWrite : Effect::kRepeatableWrite;
}
inline Effect EffectOf(const v1::RegisterEntityRequest&) { return Effect::kRepeatableWrite; }
inline Effect EffectOf(const v1::GetEntityRequest&) { return Effect::kRead; }
inline Effect EffectOf(const v1::ListEntitiesRequest&) { return Effect::kRead; }
inline Effect EffectOf(const v1::UpsertEntitiesRequest& request) {
  for (const v1::EntityWrite& write : request.writes()) {
    if (write.emit().empty()) return Effect::kWrite;
  }
  return Effect::kRepeatableWrite;
}
inline Effect EffectOf(const v1::ExecuteRequest& request) {
  if (request.read_only()) return Effect::kRead;
  return request.idempotency_key().empty() ? Effect::kWrite : Effect::kRepeatableWrite;
}

// What the status of an RPC says about the requests that it left unanswered.
enum class Ending {
  kRefused,       // The daemon's own verdict.
  kShuttingDown,  // They did not run, and a later daemon may take them.
  kDisconnected,  // They may have run, and a later daemon may take them.
  kFailed,        // They may have run, and another attempt would fail in the same way.
};
Ending EndingOf(const grpc::Status& status);

inline bool MayHaveRun(Ending ending) {
  return ending == Ending::kDisconnected || ending == Ending::kFailed;
}
inline bool MayReturn(Ending ending) {
  return ending == Ending::kShuttingDown || ending == Ending::kDisconnected;
}

// The failure of a write that was sent and not answered. `cause` ended the last attempt.
absl::Status OutcomeUnknown(const absl::Status& cause);

absl::Status CancelledByCaller();

absl::Status CheckRequestSize(size_t bytes);

// The pauses between attempts to reach the daemon: none at first, then doubling to a low limit.
class Backoff {
 public:
  Clock::duration Next();
  void Reset() { pause_ = {}; }

 private:
  Clock::duration pause_{};
};

}  // namespace inkwell::client_internal
