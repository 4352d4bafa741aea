#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include <memory>
#include <span>
#include <string_view>

#include "storage/schema/removal.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// Keeps the foreign keys of one caller's transaction whole where SQLite's enforcement must be off.
//
// Enforced, a DROP TABLE deletes the rows first and so cascades. Unenforced, it can strand rows. So
// the guard notes the faults of a key just before SQLite stops vouching for it, and Finish refuses
// any fault that is new. It does nothing until it is shown a DROP TABLE or a rename.
//
// After any failure, roll back: the whole transaction, or to a savepoint with RollBackTo.
class ForeignKeyGuard {
  struct State;

 public:
  // Whether a dropped table may stay the parent of a key that no row uses. A table that was renamed
  // first never may, since that is a rebuild in the wrong order.
  enum class UnusedKeys { kMayDangle, kNeedTheirParent };

  // What the guard knew at a savepoint. Cheap to take and to copy.
  using Mark = std::shared_ptr<State>;

  explicit ForeignKeyGuard(Connection& connection, UnusedKeys unused_keys = UnusedKeys::kMayDangle)
      : connection_(connection), unused_keys_(unused_keys) {}
  ForeignKeyGuard(const ForeignKeyGuard&) = delete;
  ~ForeignKeyGuard();

  // For a caller that knows its statements in advance. It lets them copy rows that were orphans
  // already into the table that replaces theirs.
  absl::Status Expect(std::span<const Removal> removals);

  // From now until Finish, whatever is rolled back, no key is checked before Finish. Cascades still
  // fire. It reads every table that has a foreign key, and so does Finish.
  absl::Status DeferChecks();

  // Has `run` run the statement `sql`. All DDL must pass through here, with no statement running.
  absl::Status Run(std::string_view sql, absl::FunctionRef<absl::Status()> run);

  Mark mark() const { return state_; }
  void RollBackTo(Mark mark) { state_ = std::move(mark); }

  // Call it after the last statement. Keys that were enforced throughout are left to SQLite.
  absl::Status Finish() { return comparing() ? Compare() : absl::OkStatus(); }

  // Whether Finish has any key to judge.
  bool comparing() const { return deferring_ || (state_ && HasWatchedTables()); }

 private:
  bool HasWatchedTables() const;
  State& MutableState();
  absl::Status Watch(std::span<const Removal> removals, bool everything = false);
  absl::Status Compare();
  absl::Status StopDeferring();

  Connection& connection_;
  const UnusedKeys unused_keys_;
  std::shared_ptr<State> state_;  // Null at first. Copied before a change if a Mark shares it.
  bool deferring_ = false;
};

}  // namespace inkwell::storage
