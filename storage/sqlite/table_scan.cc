#include "storage/sqlite/table_scan.h"

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <sqlite3.h>

#include <algorithm>
#include <limits>

#include "base/text.h"
#include "storage/hooks/page_cache.h"

namespace inkwell::storage {
namespace {

// With fewer, finding a leaf costs more than its rows save.
constexpr int kLeastRowsOnLeaf = 16;

// Adds what one instruction of a scan's loop gives. False if it does anything else.
bool AddField(const Statement& instruction, std::vector<StoredField>& fields) {
  const std::string_view opcode = instruction.bytes(1);
  const int64_t p1 = instruction.integer(2);
  const int64_t p2 = instruction.integer(3);
  const int64_t p3 = instruction.integer(4);
  // The columns of the result fill the registers from 1 on.
  const int64_t filled = std::ssize(fields);
  if (opcode == "RealAffinity" && p1 == filled && filled > 0) {
    fields.back().is_real = true;
    return fields.back().index != StoredField::kRowid;
  }
  const bool is_rowid = opcode == "Rowid";
  const int index = is_rowid ? StoredField::kRowid : static_cast<int>(p2);
  if ((!is_rowid && opcode != "Column") || (is_rowid ? p2 : p3) != filled + 1) return false;
  // Without repeats, the rows of a leaf are not much larger than it is.
  if (std::ranges::contains(fields, index, &StoredField::index)) return false;
  fields.push_back({index});
  return true;
}

bool NamesItsOrigin(const ColumnDescription& column) {
  return !column.table.empty() && !column.origin.contains("\uFFFD");  // As for a malformed byte.
}

// Empty unless the program gives stored values of every row of one table, in their stored order,
// and does nothing else. See https://sqlite.org/opcode.html.
absl::StatusOr<std::vector<StoredField>> FieldsOfScan(Connection& connection,
                                                      const Statement& statement) {
  static constexpr std::string_view kAroundFields[] = {
      "Init", "OpenRead", "Rewind", "ResultRow", "Next", "Halt", "Transaction", "Goto"};
  constexpr size_t kBeforeFields = 3;
  if (!std::ranges::all_of(statement.columns(), NamesItsOrigin)) return std::vector<StoredField>();
  absl::StatusOr<Statement> program = connection.PrepareAfresh(
      absl::StrCat("EXPLAIN ", sqlite3_sql(statement.handle())), Trust::kInternal);
  if (kInvalidSql.Is(program.status())) return std::vector<StoredField>();
  ABSL_RETURN_IF_ERROR(program.status());
  std::vector<StoredField> fields;
  size_t matched = 0;
  bool plain = true;
  ABSL_RETURN_IF_ERROR(program->ForEachRow([&] {
    const std::string_view opcode = program->bytes(1);
    if (opcode == "Noop" || (matched == kBeforeFields && AddField(*program, fields))) return;
    plain &= matched < std::size(kAroundFields) && opcode == kAroundFields[matched];
    ++matched;
    // An index, and a table without rowids, come with a description of their keys.
    if (opcode == "OpenRead") plain &= !program->bytes(5).starts_with("k(");
    if (opcode == "ResultRow") plain &= program->integer(2) == 1;
  }));
  if (!plain || std::ssize(fields) != statement.column_count()) fields.clear();
  if (fields.empty()) return fields;
  ABSL_ASSIGN_OR_RETURN(const std::string encoding, connection.QueryText("PRAGMA encoding"));
  if (encoding != "UTF-8") fields.clear();
  return fields;
}

// Selects `columns` of the statement's table, from the rowid ?1 on.
std::string FromRowidOn(const Statement& statement, std::string_view columns) {
  return absl::StrCat("SELECT ", columns, " FROM main.",
                      QuoteIdentifier(statement.columns().front().table),
                      " NOT INDEXED WHERE _rowid_ >= ?1");
}

}  // namespace

absl::StatusOr<std::unique_ptr<TableScan>> TableScan::For(Connection& connection,
                                                          Statement& statement) {
  // On the writer the table could change under the scan, and brief work has few rows.
  if (!connection.read_only() || connection.brief() || !statement.parameter_names().empty()) {
    return nullptr;
  }
  const FetchedPage first_leaf = LastFetchedPage();
  if (first_leaf.bytes.size() > connection.settings().max_value_size) return nullptr;
  std::optional<std::vector<StoredField>>& fields = statement.scanned_fields();
  if (!fields) {
    ABSL_ASSIGN_OR_RETURN(fields, FieldsOfScan(connection, statement));
  }
  if (fields->empty()) return nullptr;

  absl::StatusOr<Statement> rowids = connection.Query(FromRowidOn(statement, "_rowid_"));
  if (kInvalidSql.Is(rowids.status())) return nullptr;
  ABSL_RETURN_IF_ERROR(rowids.status());
  auto scan = std::make_unique<TableScan>(connection, statement, *std::move(rowids));
  scan->leaf_number_ = first_leaf.number;
  ABSL_ASSIGN_OR_RETURN(const bool found, scan->SeekOnLeaf(std::numeric_limits<int64_t>::min()));
  const bool column_has_the_name =
      absl::EqualsIgnoreCase(scan->rowids_.columns().front().origin, "_rowid_");
  if (!found || column_has_the_name || !scan->OpenFetchedLeaf() ||
      scan->rows_ahead() < kLeastRowsOnLeaf) {
    return nullptr;
  }
  return scan;
}

// It seeks the leaf's last row and steps on, as the statement would. To seek the next rowid instead
// could skip rows of a damaged table.
absl::StatusOr<bool> TableScan::StepToNextLeaf() {
  const int64_t last = leaf_.rowids().back();
  rows_of_past_leaves_ += leaf_.rowids().size();
  ABSL_ASSIGN_OR_RETURN(const bool found, SeekOnLeaf(last));
  // The rowids are out of order, so only counting can find the place.
  if (!found || rowids_.integer(0) != last) return HandOver(statement_, rows_of_past_leaves_);
  ABSL_ASSIGN_OR_RETURN(const bool more, rowids_.Step());
  if (!more || OpenFetchedLeaf()) return more;
  return HandOverAfter(last);
}

// Whether that leads to a row of the current leaf.
absl::StatusOr<bool> TableScan::SeekOnLeaf(int64_t least_rowid) {
  rowids_.Reset();
  ABSL_RETURN_IF_ERROR(rowids_.Bind(0, least_rowid));
  ABSL_ASSIGN_OR_RETURN(const bool found, rowids_.Step());
  return found && LastFetchedPage().number == leaf_number_;
}

// Whether `rowids_` has just come to the first row of a leaf, which is then the current row.
bool TableScan::OpenFetchedLeaf() {
  leaf_number_ = LastFetchedPage().number;
  row_ = 0;
  return leaf_.Open(LastFetchedPage().bytes) && leaf_.rowids().front() == rowids_.integer(0);
}

absl::StatusOr<bool> TableScan::HandOverAfter(int64_t rowid) {
  std::vector<std::string> names;
  for (size_t i = 0; const StoredField& field : *statement_.scanned_fields()) {
    const std::string& origin = statement_.columns()[i++].origin;
    names.push_back(field.index == StoredField::kRowid ? "_rowid_" : QuoteIdentifier(origin));
  }
  ABSL_ASSIGN_OR_RETURN(
      Statement rest,
      connection_.Query(FromRowidOn(statement_, absl::StrJoin(names, ",")), {rowid}));
  return HandOver(rest_.emplace(std::move(rest)), /*steps=*/2);
}

absl::StatusOr<bool> TableScan::HandOver(Statement& statement, uint64_t steps) {
  stepped_ = &statement;
  absl::StatusOr<bool> found = true;
  for (; steps > 0 && found.value_or(false); --steps) found = statement.Step();
  return found;
}

}  // namespace inkwell::storage
