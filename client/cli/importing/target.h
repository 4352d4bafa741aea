// The table that rows are imported into.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "client/cli/importing/converter.h"
#include "client/sql_session.h"

namespace inkwell::cli {

struct TargetColumn {
  std::string name;
  ValueType type = ValueType::kText;
  bool has_default = false;
  bool generated = false;
};

// Empty if there is no such table.
absl::StatusOr<std::vector<TargetColumn>> ReadTargetColumns(SqlSession& sql, std::string_view table,
                                                            CallOptions options);

// The column that a header means: letter case and padding do not count, and failing that, nor do
// blanks, hyphens and underscores.
std::optional<size_t> FindColumn(std::span<const TargetColumn> columns, std::string_view header);

std::string CreateTableSql(std::string_view table, std::span<const TargetColumn> columns);

// `on_conflict` is "fail", "skip" or "update".
std::string InsertSql(std::string_view table, std::span<const std::string_view> columns,
                      std::string_view on_conflict);

}  // namespace inkwell::cli
