// SQLite in this process, with the daemon's file settings: what no server around it can beat.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>
#include <sqlite3.h>

#include <variant>

#include "tests/bench/database.h"
#include "tests/bench/sample.h"
#include "tests/support/temp_directory.h"

namespace inkwell::bench {

struct SqliteRow {
  int64_t integer(int column) const { return sqlite3_column_int64(statement, column); }
  std::string_view text(int column) const {
    const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
    return {bytes, static_cast<size_t>(sqlite3_column_bytes(statement, column))};
  }

  sqlite3_stmt* statement;
};

class SqliteDatabase final : public Database {
 public:
  using Parameters = std::initializer_list<std::variant<int64_t, std::string_view>>;
  using RowReader = absl::FunctionRef<void(SqliteRow)>;

  ~SqliteDatabase() override;

  absl::Status Open();

  absl::Status Run(const std::string& sql) override;
  absl::StatusOr<int64_t> ReadInteger(const std::string& sql) override;
  absl::Status Settle() override { return Run("PRAGMA wal_checkpoint"); }

  // `sql` is a constant: it is prepared once, and found again by its address.
  absl::Status Execute(
      const char* sql, Parameters parameters = {}, RowReader read = [](SqliteRow) {});

  // Runs `group` operations to a transaction. Each has the latency of its whole transaction.
  absl::StatusOr<Sample> RunInGroups(int group, Extent extent,
                                     const std::function<absl::Status(int64_t)>& operation);

 private:
  absl::Status Checked(int code) const;
  absl::Status Step(sqlite3_stmt* statement, RowReader read) const;

  const test::TempDirectory directory_;
  sqlite3* connection_ = nullptr;
  absl::flat_hash_map<const void*, sqlite3_stmt*> prepared_;
};

}  // namespace inkwell::bench
