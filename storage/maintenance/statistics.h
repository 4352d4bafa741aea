#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "storage/maintenance/statistics_sample.h"

namespace inkwell::storage {

inline constexpr Duration kStatisticsInterval = std::chrono::minutes(1);

// The work of a RelayChore. A pass samples the tables whose planner statistics are missing or far
// off, and at its end has every connection load the result. If there are no such tables, it writes
// nothing. ANALYZE is of no use here: it needs the writer, and reloads all statistics each time.
class StatisticsRefresh {
 public:
  static constexpr size_t kTablesPerStep = 100;

  void Begin();
  // Looks at the next few tables.
  absl::Status Read(Connection& reader);
  // Stores what Read has found. It reads none of those tables.
  absl::Status Write(Connection& writer);

  bool has_writes() const { return !sampled_.empty() || (surveyed() && unannounced_); }
  bool done() const { return surveyed() && !has_writes(); }

 private:
  bool surveyed() const { return listed_ && unseen_.empty(); }
  absl::Status ListTables(Connection& reader);
  absl::Status SampleIfDue(Connection& reader, const IndexedTable& table);
  absl::Status StoreSamples(Connection& writer);

  bool listed_ = false;
  std::vector<IndexedTable> unseen_;
  absl::flat_hash_map<std::string, TableStatistics> stored_;  // By table, as the pass began.
  std::vector<std::pair<std::string, TableStatistics>> sampled_;
  bool unannounced_ = false;  // Statistics are stored that the connections have not loaded.
};

}  // namespace inkwell::storage
