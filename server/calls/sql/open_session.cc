#include "server/calls/sql/open_session.h"

#include <absl/random/random.h>

#include <ranges>
#include <vector>

#include "server/calls/sql/sql_call.h"

namespace inkwell::server {

void OpenSession::Begin(SqlCall& request) {
  Call& stream = all_.stream();
  const bool writes = kind_ == Kind::kWrite;
  request_ = &request;
  hold_ = Call::Hold(stream);
  all_.writers_ += writes ? 1 : 0;
  NoteSql(request.script().text());
  session_ = stream.engine().Begin(
      writes ? storage::Engine::Side::kWrite : storage::Engine::Side::kRead, *this,
      {.deadline = request.deadline,
       .bytes = request.bytes,
       .idle_timeout = std::chrono::milliseconds(request.script().request().idle_timeout_ms()),
       .may_change_schema = stream.role() == Role::kAdmin,
       .may_stall = writes,
       .deadline_is_for_start = true});
}

void OpenSession::Step(SqlCall& request) {
  request_ = &request;
  request_is_new_ = true;
  session_->Step();
}

void OpenSession::Stop(const ErrorKind& cause) {
  session_->Stop(cause);
  session_->Step();
}

absl::StatusOr<storage::Session::Then> OpenSession::RunStep(storage::Connection& connection) {
  using Then = storage::Session::Then;
  using Asked = storage::SqlTransaction::Then;
  constexpr int kStatementsBetweenChecks = 16;
  storage::SqlScript& script = request_->script();
  const auto check = [this] { return request_->CheckLimits(); };
  const storage::Supervision supervision(connection, check);
  if (!transaction_) transaction_.emplace(connection);
  const bool resumed = std::exchange(request_is_new_, false);
  if (resumed) {
    ABSL_RETURN_IF_ERROR(transaction_->TakeRequest(script));
  }
  if (kind_ == Kind::kOneRead) {
    if (!resumed) {
      // A page is counted only once it is made, so this stops pages of large values from piling up.
      const CallLimits& limits = all_.stream().loop().limits();
      if (!limits.HasRoom(0)) return limits.NoRoom();
      const storage::CountedRuns::Attempt attempt(request_->counted_runs());
      ABSL_RETURN_IF_ERROR(transaction_->RunStatement(script).status());
    }
    request_->CountPage();
    return script.in_result() && !script.failed() ? Then::kContinue : Then::kRollback;
  }
  for (int count = 1; script.Ready(); ++count) {
    if (count % kStatementsBetweenChecks == 0) {
      ABSL_RETURN_IF_ERROR(connection.CheckSupervision());
    }
    NoteSql(script.text());
    ABSL_ASSIGN_OR_RETURN(const Asked asked, transaction_->RunStatement(script));
    if (asked != Asked::kStayOpen) return asked == Asked::kCommit ? Then::kCommit : Then::kRollback;
  }
  return Then::kContinue;
}

void OpenSession::StepDone() {
  all_.stream().loop().Post([this] { std::exchange(request_, nullptr)->OnStepDone(); });
}

void OpenSession::SessionEnded(absl::Status status) {
  all_.stream().loop().Post([this, status = std::move(status)] {
    const Call::Hold hold = std::move(hold_);
    all_.writers_ -= kind_ == Kind::kWrite ? 1 : 0;
    lost_ = status;
    if (request_ == nullptr && !abandoned_) return;  // The session's next request is told why.
    const auto self = all_.by_handle_.extract(handle_);
    if (request_ != nullptr) request_->OnSessionEnded(status, /*took_request=*/!request_is_new_);
  });
}

void OpenSession::NoteSql(std::string_view sql) {
  const absl::MutexLock lock(mutex_);
  latest_sql_ = sql.substr(0, storage::kDescribedSqlSize);
}

storage::JobDescription OpenSession::Describe() const {
  const absl::MutexLock lock(mutex_);
  return SqlCall::DescribeSql(all_.stream(), latest_sql_);
}

// A handle is random, so that one from a broken stream or an earlier daemon names nothing here.
OpenSession& OpenSessions::Add(OpenSession::Kind kind) {
  thread_local absl::BitGen random;
  uint64_t handle = 0;
  while (handle == 0 || by_handle_.contains(handle)) handle = absl::Uniform<uint64_t>(random);
  return *(by_handle_[handle] = std::make_unique<OpenSession>(*this, handle, kind));
}

OpenSession* OpenSessions::Find(uint64_t handle) const {
  const auto found = by_handle_.find(handle);
  return found == by_handle_.end() || found->second->abandoned_ ? nullptr : found->second.get();
}

void OpenSessions::Abandon(OpenSession& session) {
  if (session.lost()) {
    by_handle_.erase(session.handle());
  } else if (!std::exchange(session.abandoned_, true)) {
    session.Stop(storage::kNotCommitted);
  }
}

void OpenSessions::AbandonAll() {
  for (const uint64_t handle : std::ranges::to<std::vector>(std::views::keys(by_handle_))) {
    Abandon(*by_handle_.at(handle));
  }
}

}  // namespace inkwell::server
