#include "storage/maintenance/statistics_sample.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

constexpr int64_t kSampleRows = 2000;

// These texts differ for each table, so they stay out of the cache of statements.
absl::StatusOr<std::vector<int64_t>> QueryCounts(Connection& connection, std::string_view sql) {
  ABSL_ASSIGN_OR_RETURN(Statement row, connection.PrepareAfresh(sql, Trust::kInternal));
  ABSL_RETURN_IF_ERROR(row.Step().status());
  std::vector<int64_t> counts(row.column_count());
  for (int i = 0; i < row.column_count(); ++i) counts[i] = row.integer(i);
  return counts;
}

// From the pages on the way to the first leaf.
absl::StatusOr<int64_t> EstimateFromPages(Connection& connection, std::string_view table_or_index) {
  ABSL_ASSIGN_OR_RETURN(
      Statement pages,
      connection.Query("SELECT pagetype, ncell FROM dbstat WHERE name = ?1", {table_or_index}));
  for (int64_t leaves = 1;;) {
    ABSL_ASSIGN_OR_RETURN(const bool found, pages.Step());
    if (!found) return 0;
    if (pages.bytes(0) == "leaf") return leaves * pages.integer(1);
    if (pages.bytes(0) == "internal") leaves *= pages.integer(1) + 1;
  }
}

// `source` is what follows FROM in a query that scans the table or index.
absl::StatusOr<int64_t> EstimateEntries(Connection& connection, std::string_view table_or_index,
                                        std::string_view source) {
  ABSL_ASSIGN_OR_RETURN(
      const auto counts,
      QueryCounts(connection, absl::StrCat("SELECT count(*) FROM (SELECT 1 FROM ", source,
                                           " LIMIT ", kSampleRows + 1, ")")));
  if (counts[0] <= kSampleRows) return counts[0];
  ABSL_ASSIGN_OR_RETURN(const int64_t estimate, EstimateFromPages(connection, table_or_index));
  return std::max(estimate, counts[0]);
}

// The parts of CREATE INDEX that no PRAGMA gives.
struct IndexText {
  std::vector<std::string> terms;  // Without ASC or DESC.
  std::string where;               // With its keyword.
};

IndexText ParseIndex(std::string_view sql) {
  IndexText index;
  SqlTokens tokens(sql);
  int depth = 0;
  for (SqlToken token = tokens.Next(); token.kind != SqlToken::kEnd; token = tokens.Next()) {
    const std::string_view text = token.kind == SqlToken::kComment ? " " : token.text;
    if (depth == 0) {
      if (!index.terms.empty()) {
        index.where += text;
      } else if (token.Is("(")) {
        depth = 1;
        index.terms.emplace_back();
      }
      continue;
    }
    depth += static_cast<int>(token.Is("(")) - static_cast<int>(token.Is(")"));
    if (depth == 1 && token.Is(",")) {
      index.terms.emplace_back();
    } else if (depth > 1 || (depth == 1 && !token.Is("ASC") && !token.Is("DESC"))) {
      index.terms.back() += text;
    }
  }
  return index;
}

// An expression for each key of the index, with its collation.
absl::StatusOr<std::vector<std::string>> KeysOf(Connection& connection, std::string_view index,
                                                const IndexText& text) {
  ABSL_ASSIGN_OR_RETURN(
      Statement columns,
      connection.Query("SELECT cid, name, coll FROM pragma_index_xinfo(?1) WHERE key", {index}));
  std::vector<std::string> keys;
  ABSL_RETURN_IF_ERROR(columns.ForEachRow([&] {
    const bool is_expression = columns.integer(0) < 0 && keys.size() < text.terms.size();
    keys.push_back(absl::StrCat(
        "(", is_expression ? text.terms[keys.size()] : QuoteIdentifier(columns.bytes(1)),
        ") COLLATE ", QuoteIdentifier(columns.bytes(2))));
  }));
  return keys;
}

// Of the entries at one end of an index: how many were read, and then how many distinct values the
// first key has, the first two, and so on.
absl::StatusOr<std::vector<int64_t>> CountDistinctKeys(Connection& connection,
                                                       const std::vector<std::string>& keys,
                                                       std::string_view source,
                                                       std::string_view direction) {
  std::vector<std::string> names;
  std::string counts = "count(*)";
  while (names.size() < keys.size()) {
    names.push_back(absl::StrCat("k", names.size()));
    absl::StrAppend(&counts, ", (SELECT count(*) FROM (SELECT DISTINCT ", absl::StrJoin(names, ","),
                    " FROM __inkwell_sample))");
  }
  return QueryCounts(connection,
                     absl::StrCat("WITH __inkwell_sample(", absl::StrJoin(names, ","),
                                  ") AS MATERIALIZED (SELECT ", absl::StrJoin(keys, ","), " FROM ",
                                  source, " ORDER BY 1 ", direction, " LIMIT ", kSampleRows,
                                  ") SELECT ", counts, " FROM __inkwell_sample"));
}

// Rounded up, but keys that are nearly all distinct count as unique.
int64_t EntriesPerKey(int64_t entries, int64_t distinct) {
  if (distinct == 0) return 0;
  return entries - distinct <= distinct / 10 ? 1 : (entries + distinct - 1) / distinct;
}

absl::StatusOr<std::string> SampleIndex(Connection& connection, std::string_view table,
                                        std::string_view index, const IndexText& text, bool partial,
                                        int64_t entries) {
  const std::string source =
      absl::StrCat(QuoteIdentifier(table), " INDEXED BY ", QuoteIdentifier(index), " ", text.where);
  if (partial) {
    ABSL_ASSIGN_OR_RETURN(entries, EstimateEntries(connection, index, source));
  }
  ABSL_ASSIGN_OR_RETURN(const auto keys, KeysOf(connection, index, text));
  ABSL_ASSIGN_OR_RETURN(auto counts, CountDistinctKeys(connection, keys, source, "ASC"));
  if (entries > kSampleRows) {  // One end alone is often all NULL, or all one default.
    ABSL_ASSIGN_OR_RETURN(const auto more, CountDistinctKeys(connection, keys, source, "DESC"));
    std::ranges::transform(counts, more, counts.begin(), std::plus());
  }
  std::string stat = absl::StrCat(entries);
  for (size_t i = 1; i < counts.size(); ++i) {
    absl::StrAppend(&stat, " ", EntriesPerKey(counts[0], counts[i]));
  }
  return stat;
}

}  // namespace

absl::StatusOr<int64_t> EstimateRows(Connection& connection, std::string_view table) {
  return EstimateEntries(connection, table, QuoteIdentifier(table) + " NOT INDEXED");
}

absl::StatusOr<TableStatistics> SampleTable(Connection& connection, const IndexedTable& table,
                                            int64_t rows) {
  TableStatistics statistics;
  if (rows == 0) return statistics;
  ABSL_ASSIGN_OR_RETURN(
      Statement indexes,
      connection.Query("SELECT name, partial, origin FROM pragma_index_list(?1)", {table.name}));
  bool has_full_index = false;
  ABSL_RETURN_IF_ERROR(indexes.ForEachRow([&]() -> absl::Status {
    const std::string index(indexes.bytes(0));
    const bool partial = indexes.integer(1) != 0;
    const auto sql = table.index_sql.find(index);
    const bool listed = sql != table.index_sql.end();
    // The key of a WITHOUT ROWID table goes by the table's name. Any other is newer than `table`.
    if (!listed && indexes.bytes(2) != "pk") return absl::OkStatus();
    absl::StatusOr<std::string> stat =
        SampleIndex(connection, table.name, index, listed ? ParseIndex(sql->second) : IndexText(),
                    partial, rows);
    if (kInvalidSql.Is(stat.status())) stat = absl::StrCat(rows);
    ABSL_ASSIGN_OR_RETURN(statistics[listed ? index : table.name], std::move(stat));
    has_full_index |= !partial;
    return absl::OkStatus();
  }));
  if (!has_full_index) statistics[""] = absl::StrCat(rows);
  return statistics;
}

}  // namespace inkwell::storage
