#include "storage/maintenance/statistics.h"

#include <absl/strings/str_join.h>
#include <sqlite3.h>

#include <algorithm>
#include <cstdlib>

namespace inkwell::storage {
namespace {

constexpr int64_t kStaleFactor = 10;

bool HasTable(Connection& connection, const char* name) {
  return sqlite3_table_column_metadata(connection.handle(), "main", name, nullptr, nullptr, nullptr,
                                       nullptr, nullptr, nullptr) == SQLITE_OK;
}

bool IsStale(const TableStatistics& stored, const IndexedTable& table, int64_t rows) {
  if (rows == 0) return !stored.empty();
  int64_t stored_rows = 0;  // A partial index has fewer, and comes with one that has all.
  for (const auto& [index, stat] : stored) {
    stored_rows = std::max<int64_t>(stored_rows, std::strtoll(stat.c_str(), nullptr, 10));
  }
  const auto is_missing = [&](const auto& index) { return !stored.contains(index.first); };
  return stored_rows / kStaleFactor >= rows || rows / kStaleFactor >= stored_rows ||
         stored_rows == 0 || std::ranges::any_of(table.index_sql, is_missing);
}

absl::Status AnnounceStatistics(Connection& writer) {
  // The first loads them on this connection. The others load statistics with the schema, so only a
  // change of that makes them look again.
  for (const std::string_view sql :
       {"ANALYZE sqlite_schema", "CREATE VIEW __inkwell_new_statistics AS SELECT 1",
        "DROP VIEW __inkwell_new_statistics"}) {
    ABSL_RETURN_IF_ERROR(writer.Run(sql).status());
  }
  return absl::OkStatus();
}

}  // namespace

void StatisticsRefresh::Begin() {
  const bool unannounced = unannounced_;  // By a pass that failed.
  *this = {};
  unannounced_ = unannounced;
}

absl::Status StatisticsRefresh::ListTables(Connection& reader) {
  absl::flat_hash_map<std::string, IndexedTable> tables;
  // A virtual table has no root page.
  ABSL_ASSIGN_OR_RETURN(Statement objects, reader.Query(R"(
      SELECT tbl_name, type, name, sql FROM sqlite_schema
      WHERE rootpage > 0 AND tbl_name NOT LIKE 'sqlite\_%' ESCAPE '\')"));
  ABSL_RETURN_IF_ERROR(objects.ForEachRow([&] {
    IndexedTable& table = tables[objects.bytes(0)];
    table.name = objects.bytes(0);
    if (objects.bytes(1) == "index") table.index_sql.emplace(objects.bytes(2), objects.bytes(3));
  }));
  for (auto& [name, table] : tables) unseen_.push_back(std::move(table));
  listed_ = true;
  if (!HasTable(reader, "sqlite_stat1")) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(Statement rows, reader.Query("SELECT tbl, idx, stat FROM sqlite_stat1"));
  return rows.ForEachRow([&] { stored_[rows.bytes(0)].emplace(rows.bytes(1), rows.bytes(2)); });
}

absl::Status StatisticsRefresh::SampleIfDue(Connection& reader, const IndexedTable& table) {
  ABSL_ASSIGN_OR_RETURN(const int64_t rows, EstimateRows(reader, table.name));
  if (!IsStale(stored_[table.name], table, rows)) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(TableStatistics sample, SampleTable(reader, table, rows));
  if (sample != stored_[table.name]) sampled_.emplace_back(table.name, std::move(sample));
  return absl::OkStatus();
}

absl::Status StatisticsRefresh::Read(Connection& reader) {
  if (!listed_) {
    ABSL_RETURN_IF_ERROR(ListTables(reader));
  }
  for (size_t seen = 0; seen < kTablesPerStep && !unseen_.empty(); ++seen) {
    ABSL_RETURN_IF_ERROR(reader.CheckSupervision());
    // The table may have been dropped since, or have a key in a collation that we lack.
    const absl::Status status = SampleIfDue(reader, unseen_.back());
    if (!kInvalidSql.Is(status)) {
      ABSL_RETURN_IF_ERROR(status);
    }
    unseen_.pop_back();
  }
  if (surveyed()) stored_ = {};
  return absl::OkStatus();
}

absl::Status StatisticsRefresh::StoreSamples(Connection& writer) {
  if (!HasTable(writer, "sqlite_stat1")) {
    ABSL_RETURN_IF_ERROR(writer.Run("ANALYZE sqlite_schema").status());  // It creates the table.
  }
  // These tables have no index, so all the old rows go in one scan.
  const std::string names = absl::StrJoin(std::vector<std::string_view>(kTablesPerStep, "?"), ",");
  for (const char* statistics : {"sqlite_stat1", "sqlite_stat4"}) {
    if (!HasTable(writer, statistics)) continue;
    ABSL_ASSIGN_OR_RETURN(
        Statement erase,
        writer.Query(absl::StrCat("DELETE FROM ", statistics, " WHERE tbl IN (", names, ")")));
    for (int i = 0; const auto& [table, sample] : sampled_) {
      ABSL_RETURN_IF_ERROR(erase.Bind(i++, table));
    }
    ABSL_RETURN_IF_ERROR(erase.Step().status());
  }
  for (const auto& [table, sample] : sampled_) {
    for (const auto& [index, stat] : sample) {
      ABSL_RETURN_IF_ERROR(
          writer
              .Run("INSERT INTO sqlite_stat1 VALUES (?1, nullif(?2, ''), ?3)", {table, index, stat})
              .status());
    }
  }
  return absl::OkStatus();
}

absl::Status StatisticsRefresh::Write(Connection& writer) {
  // After many steps, the announcement takes long enough to get a turn of its own.
  const bool announces = surveyed() && (sampled_.empty() || !unannounced_);
  if (!sampled_.empty()) {
    ABSL_RETURN_IF_ERROR(StoreSamples(writer));
  }
  sampled_.clear();
  unannounced_ = !announces;
  return announces ? AnnounceStatistics(writer) : absl::OkStatus();
}

}  // namespace inkwell::storage
