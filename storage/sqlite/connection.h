#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <atomic>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "storage/errors.h"
#include "storage/settings.h"
#include "storage/sqlite/authorizer.h"
#include "storage/sqlite/exact_schema.h"
#include "storage/sqlite/frozen_tables.h"
#include "storage/sqlite/request_scope.h"
#include "storage/sqlite/statement.h"
#include "storage/sqlite/statement_cache.h"

struct sqlite3;

namespace inkwell::storage {

class Supervision;

// One SQLite connection with Inkwell's profile, authorizer and limits. One thread at a time.
class Connection {
 public:
  enum class Mode { kReadOnly, kReadWrite };
  struct Options {
    Mode mode = Mode::kReadOnly;
    size_t cache_size = 1 * kMiB;
  };

  // Opens an existing file and verifies the profile. `settings` must outlive the connection.
  static absl::StatusOr<std::unique_ptr<Connection>> Open(const std::string& path,
                                                          const Settings& settings,
                                                          Options options);
  // An empty database in memory, for trying SQL out.
  static absl::StatusOr<std::unique_ptr<Connection>> OpenScratch(const Settings& settings);

  Connection(const Connection&) = delete;
  ~Connection();

  // Compiles exactly one statement, or finds it in the cache.
  absl::StatusOr<Statement> Prepare(std::string_view sql, Trust trust);
  // Compiles it anew, against the schema as it is now.
  absl::StatusOr<Statement> PrepareAfresh(std::string_view sql, Trust trust);

  // Our own SQL. Query binds without copying, and leaves the stepping to the caller. Run gives the
  // number of rows that an INSERT, UPDATE or DELETE changed.
  absl::StatusOr<Statement> Query(std::string_view sql, std::initializer_list<Cell> arguments = {});
  absl::StatusOr<int64_t> Run(std::string_view sql, std::initializer_list<Cell> arguments = {});
  // The first column of the first row, as text; empty if there is no row.
  absl::StatusOr<std::string> QueryText(std::string_view sql,
                                        std::initializer_list<Cell> arguments = {});

  // Transaction and savepoint statements. Nothing interrupts them, but the wait of a BEGIN.
  absl::Status Control(std::string_view sql);
  // Ends the transaction, if there is one.
  void Rollback();
  bool in_transaction() const;

  // Whether the open RequestScope, if any, allows a user's DDL.
  bool may_change_schema() const {
    return request_ == nullptr || request_->terms_.may_change_schema;
  }
  bool brief() const { return request_ != nullptr && request_->terms_.brief; }
  bool loading() const { return authorizer_.loading != nullptr; }
  // Fails if a deferred foreign key is broken now.
  absl::Status CheckDeferredKeys() const;
  // Whether a Supervision wants the work to stop.
  absl::Status CheckSupervision();

  // Changes whenever stored definitions may have: with each transaction and each rollback, and
  // on ForgetDefinitions. What was read from the file may be reused while it stays the same.
  uint64_t generation() const { return generation_; }
  void ForgetDefinitions() {
    ++generation_;
    frozen_.NoteOwnChange();
  }

  // Asks the writer to tell its listeners once the open transaction has committed. A rollback does
  // not withdraw that, so they may hear of a commit with nothing for them.
  void AnnounceCommit() {
    if (request_ != nullptr) request_->announces_commit_ = true;
  }

  // This connection's instance of T, for caches that belong to one feature.
  template <typename T>
  T& Local() {
    static const size_t kSlot = next_slot_++;
    if (kSlot >= locals_.size()) locals_.resize(kSlot + 1);
    if (!locals_[kSlot]) locals_[kSlot] = std::make_shared<T>();
    return *static_cast<T*>(locals_[kSlot].get());
  }

  // The status for a result code that SQLite has just returned on this connection.
  absl::Status Failure(int code);

  bool read_only() const { return mode_ == Mode::kReadOnly; }
  const Settings& settings() const { return settings_; }
  sqlite3* handle() const { return handle_.get(); }

 private:
  friend class Loading;
  friend class RequestScope;
  friend class Statement;
  friend class Supervision;

  Connection(const Settings& settings, Mode mode);
  absl::Status Connect(const char* path);
  absl::StatusOr<std::shared_ptr<Program>> Compile(std::string_view sql, Trust trust);
  absl::Status FindTraits(Program& program);
  // Forgets the users' programs if the schema has changed since this was last called.
  absl::Status NoticeSchemaChange();
  // Fails if the program may give a wrong answer from an exact value, and cannot be mended.
  absl::Status JudgeIfExact(Program& program, const Authorizer::Uses& uses);
  absl::StatusOr<exactness::Verdict> Judge(sqlite3_stmt* statement);
  absl::Status CompareResultsByValue(Program& program, exactness::Verdict& verdict);
  // Runs our own SQL in the middle of compiling or binding a user's.
  absl::Status Aside(absl::FunctionRef<absl::Status()> work);
  // Fails if `sql`, which has compiled, needs one of its own "names" to be a string.
  absl::Status CheckQuotedNames(std::string_view sql);
  // Transaction control needs no refresh, and must not fail for one.
  bool MustRefreshFrozen(Trust trust) const {
    return frozen_.stale() && trust != Trust::kControl && in_transaction();
  }
  void WillStep(const Program& program) {
    authorizer_.trust = program.trust;  // A step may compile again.
    authorizer_.seen.drops_table = false;
    authorizer_.updates.clear();
    if (request_ != nullptr) request_->wrote_ |= program.traits.writes;
  }
  // Whether a brief statement has been checked since the last call.
  bool TakeTimed() { return request_ != nullptr && std::exchange(request_->timed_, false); }
  // Gives SQLite the limits for brief work, or the usual ones.
  void ApplyLimits();
  static int OnProgress(void* self);
  static int OnBusy(void* self, int attempts);

  static inline std::atomic<size_t> next_slot_ = 0;

  const Settings& settings_;
  const Mode mode_;
  FrozenTables frozen_;
  Authorizer authorizer_{frozen_};
  RequestScope* request_ = nullptr;
  Supervision* supervision_ = nullptr;
  absl::Status interruption_;
  uint64_t generation_ = 1;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  StatementCache cache_;
  std::shared_ptr<Program> schema_probe_;
  uint64_t schema_noticed_in_ = 0;  // A generation.
  ExactSchema exact_schema_;
  std::vector<std::shared_ptr<void>> locals_;
};

// While this lives, the connection asks `check` every few microseconds of work, and while it waits
// for a lock. A failure stops the running statement, which then fails with that status. They nest.
class Supervision {
 public:
  // `check` must outlive this.
  Supervision(Connection& connection, absl::FunctionRef<absl::Status()> check)
      : connection_(connection), check_(check), outer_(connection.supervision_) {
    connection.supervision_ = this;
  }
  Supervision(const Supervision&) = delete;
  ~Supervision() { connection_.supervision_ = outer_; }

 private:
  friend class Connection;

  Connection& connection_;
  absl::FunctionRef<absl::Status()> check_;
  Supervision* outer_;
};

// Runs `work` in the open transaction, and undoes it if it fails. SQLite answers some failures by
// rolling back the whole transaction: see Connection::in_transaction.
absl::Status Atomically(Connection& connection, absl::FunctionRef<absl::Status()> work);

// Runs `work` and undoes it, whatever its result.
absl::Status Rehearse(Connection& connection, absl::FunctionRef<absl::Status()> work);

}  // namespace inkwell::storage
