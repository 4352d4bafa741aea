#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/synchronization/mutex.h>

#include <memory>
#include <optional>
#include <string>

#include "server/calls/call.h"
#include "storage/sessions/sql_transaction.h"

namespace inkwell::server {

class SqlCall;
class OpenSessions;

// A SQL session while it has a connection: for its transaction, or for one read whose rows fill
// several responses. It serves one request at a time. For the loop's thread, but where the engine
// calls it.
class OpenSession final : private storage::Session::Owner {
 public:
  enum class Kind { kWrite, kRead, kOneRead };

  OpenSession(OpenSessions& all, uint64_t handle, Kind kind)
      : all_(all), handle_(handle), kind_(kind) {}

  // Each lends `request`'s script to the engine, until it hears OnStepDone or OnSessionEnded.
  void Begin(SqlCall& request);
  void Step(SqlCall& request);

  // Rolls back, and stops a running statement.
  void Stop(const ErrorKind& cause);

  uint64_t handle() const { return handle_; }
  Kind kind() const { return kind_; }
  bool busy() const { return request_ != nullptr; }

  // Why it has ended, if that happened between requests.
  const std::optional<absl::Status>& lost() const { return lost_; }

 private:
  friend class OpenSessions;

  absl::StatusOr<storage::Session::Then> RunStep(storage::Connection& connection) override;
  void StepDone() override;
  void LeaveConnection() override { transaction_.reset(); }
  void SessionEnded(absl::Status status) override;
  storage::JobDescription Describe() const override;
  void NoteSql(std::string_view sql);

  OpenSessions& all_;
  const uint64_t handle_;
  const Kind kind_;
  std::unique_ptr<storage::Session> session_;
  Call::Hold hold_;  // Until the session ends.
  SqlCall* request_ = nullptr;
  bool abandoned_ = false;
  std::optional<absl::Status> lost_;

  // The engine's, during a step.
  std::optional<storage::SqlTransaction> transaction_;
  bool request_is_new_ = false;  // No step has taken it yet.

  mutable absl::Mutex mutex_;
  std::string latest_sql_ ABSL_GUARDED_BY(mutex_);
};

// The open SQL sessions of one stream. No other stream can name them, and they end with it.
class OpenSessions {
 public:
  explicit OpenSessions(Call& stream) : stream_(stream) {}

  Call& stream() const { return stream_; }

  OpenSession& Add(OpenSession::Kind kind);

  // Null if there is none.
  OpenSession* Find(uint64_t handle) const;

  // Rolls it back, if it is still open, and forgets it. It must not be busy.
  void Abandon(OpenSession& session);
  void AbandonAll();

  // Whether one has the writer or waits for it, so that other writes may be waiting for the
  // stream's next call.
  bool has_writer() const { return writers_ > 0; }

 private:
  friend class OpenSession;

  Call& stream_;
  absl::flat_hash_map<uint64_t, std::unique_ptr<OpenSession>> by_handle_;
  int writers_ = 0;
};

}  // namespace inkwell::server
