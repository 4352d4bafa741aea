#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <optional>

struct sqlite3;
struct sqlite3_context;

namespace inkwell::storage {

class Connection;

// SQLite counts changes and inserted rowids for a connection, which requests share. This replaces
// changes(), total_changes() and last_insert_rowid() with functions that start anew with each
// request, and tells what one statement did.
class RequestCounters {
 public:
  struct Effect {
    int64_t rows_changed = 0;
    std::optional<int64_t> inserted_rowid;
  };

  // What the three functions give between statements.
  struct Values {
    int64_t last_insert_rowid = 0;
    int64_t changes = 0;
    int64_t total_changes = 0;
  };
  Values values() const { return {last_insert_rowid_, changes_, total_changes_}; }
  // For a SQL session, which goes on where its last statement left off.
  void set_values(const Values& values) {
    total_before_statement_.reset();
    last_insert_rowid_ = values.last_insert_rowid;
    changes_ = values.changes;
    total_changes_ = values.total_changes;
  }

  absl::Status Install(Connection& connection);
  void BeginRequest();

  // Around one run of a user's INSERT, UPDATE or DELETE. Our own statements are not counted.
  void BeginStatement();
  Effect EndStatement();

 private:
  Effect EffectSoFar() const;
  static RequestCounters& Of(sqlite3_context* context);

  sqlite3* database_ = nullptr;
  int64_t no_rowid_ = 0;  // Random, so that no caller inserts it.
  std::optional<int64_t> total_before_statement_;
  int64_t total_changes_ = 0;
  int64_t changes_ = 0;
  int64_t last_insert_rowid_ = 0;
};

}  // namespace inkwell::storage
