// What a database holds, read through any way of running queries.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "inkwell/v1/value.pb.h"

namespace inkwell::cli {

// One snapshot of a database.
class Snapshot {
 public:
  using RowVisitor = absl::FunctionRef<absl::Status(const v1::Row&)>;

  virtual ~Snapshot() = default;
  virtual absl::Status ForEachRow(const std::string& query, RowVisitor visit) = 0;
};

struct StoredTable {
  enum class Kind { kOrdinary, kVirtual, kShadow };

  // Gives the values of `columns` as they are stored, in the order of the rows.
  std::string Query() const;
  // "(a, b)", for an INSERT.
  std::string ColumnList() const;

  std::string name;
  std::string sql;
  Kind kind = Kind::kOrdinary;
  // Without generated ones, and with the rowid if inserting the rows in order would change it.
  std::vector<std::string> columns;
  bool has_all_columns = true;
};

struct Contents {
  // Litestream's tables are left out, since they belong to one file.
  static absl::StatusOr<Contents> Of(Snapshot& snapshot);

  std::vector<StoredTable> tables;  // The virtual ones first. A shadow table holds their rows.
  std::vector<std::string> others;  // Indexes, views and triggers, to be made after the rows.
  // These fill sqlite_sequence and sqlite_stat1, and set the numbers of the file's header.
  std::vector<std::string> last_statements;
};

// SQL that gives exactly this value, and has no control characters.
void AppendLiteral(const v1::Value& value, std::string& sql);
// "(1,'a')"
void AppendLiterals(const v1::Row& row, std::string& sql);

}  // namespace inkwell::cli
