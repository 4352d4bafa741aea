#include "server/calls/operation.h"

#include "server/calls/request_texts.h"
#include "storage/hooks/temp_files.h"

namespace inkwell::server {
namespace {

// A response of this size is never refused.
constexpr size_t kSmallResponse = 4 * storage::kKiB;

}  // namespace

size_t Context::MaxResponseSize() const {
  // Writes must keep their order, so they cannot be paused for a client that does not read.
  constexpr size_t kUnsentBytesToRefuse = 64 * storage::kMiB;
  const size_t usual = engine.settings().max_response_size;
  const bool flooded = unsent_bytes != nullptr && *unsent_bytes > kUnsentBytesToRefuse;
  return flooded ? std::min(kSmallResponse, usual) : usual;
}

Operation::Operation(Call& call)
    : CallJob(call),
      charge_(call.loop().limits()),
      arena_(first_block_, sizeof(first_block_)),
      context_{call.engine(), &call.loop().reader(), call.role(), call.loop().shared().flags} {}

Operation::Outcome Operation::Start(const Method& method, const Message& request,
                                    Message& response) {
  bytes = charge_.bytes();
  is_upkeep_ = method.role == Role::kAdmin;
  if (call().loop().draining()) return storage::ShuttingDown();
  if (auto permitted = Permit(context_.role, method.role, method.name); !permitted.ok())
    return permitted;
  absl::StatusOr<Plan> plan = method.plan(context_, request, response);
  if (!plan.ok()) return plan.status();
  plan_ = *std::move(plan);
  method_ = &method;
  request_ = &request;
  response_ = &response;
  if (plan_.access == Access::kNone) return absl::OkStatus();
  if (plan_.access == Access::kRead) {
    auto outcome = context_.reader->TryRead([this](auto& connection) { return Run(connection); });
    if (outcome) return outcome;
  } else if (auto permitted = Permit(context_.role, Role::kWrite, "writing"); !permitted.ok()) {
    return permitted;
  }
  queued_ = true;
  may_change_schema = context_.role == Role::kAdmin;
  outside_transaction = plan_.access == Access::kOutsideTransaction;
  exclusive = outside_transaction || plan_.access == Access::kExclusiveWrite;
  syncs_alone = exclusive;
  return std::nullopt;
}

storage::Engine::Side Operation::side() const {
  return plan_.access == Access::kRead ? storage::Engine::Side::kRead
                                       : storage::Engine::Side::kWrite;
}

absl::Status Operation::Run(storage::Connection& connection) {
  if (std::exchange(has_run_, true)) {
    response_->Clear();
    charge_.Set(bytes);
  }
  std::optional<storage::UncountedTempFiles> room_for_indexes;
  if (is_upkeep_) room_for_indexes.emplace();
  // Rows take many times their size on the wire.
  const auto charge_results = [this] {
    return charge_.TrySet(off_arena_ + arena_.SpaceAllocated());
  };
  const storage::Supervision supervision(connection, charge_results);
  const storage::CountedRuns::Attempt attempt(counted_runs_);
  ABSL_RETURN_IF_ERROR(plan_.run(connection));
  return AdmitResponse();
}

// Before the commit, which is the last moment at which a write can be refused.
absl::Status Operation::AdmitResponse() {
  const CallLimits& limits = call().loop().limits();
  if (!queued_ && limits.HasRoom(context_.engine.settings().max_response_size)) {
    return absl::OkStatus();
  }
  const size_t size = response_->ByteSizeLong();
  if (size <= kSmallResponse) return absl::OkStatus();
  if (context_.unsent_bytes == nullptr) {
    return size <= kSmallMessage ? absl::OkStatus() : charge_.TrySet(charge_.bytes() + size);
  }
  if (!queued_) return limits.CheckRoom(size + *context_.unsent_bytes);
  // The engine can finish thousands of one stream's calls before the loop sees any, so each counts.
  charge_.CountIfSmallToo();
  return charge_.TrySet(charge_.bytes() + size);
}

void Operation::Discard() {
  plan_ = {.access = plan_.access};
  arena_.Reset();
  charge_.Set(0);
}

bool Operation::MayStart() const {
  return context_.unsent_bytes == nullptr || *context_.unsent_bytes < kUnsentBytesToPause;
}

// Nothing changes or frees the request until Finish.
storage::JobDescription Operation::Describe() const {
  storage::JobDescription description = call().DescribeJob(TextsOf(*request_));
  description.method = method_->name;  // That of a Pipeline call, not of its stream.
  return description;
}

void Operation::Finish(absl::Status status) {
  if (status.ok() && plan_.status_after_commit) status = *plan_.status_after_commit;
  // Results that were refused are not counted, and thousands could wait for the loop.
  if (!status.ok()) Discard();
  CallJob::Finish(std::move(status));
}

}  // namespace inkwell::server
