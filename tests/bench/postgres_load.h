// Keeps a number of single-statement transactions in flight on PostgreSQL.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "tests/bench/postgres_connection.h"
#include "tests/bench/processes.h"
#include "tests/bench/sample.h"

namespace inkwell::bench {

// One way to spread the operations in flight.
struct Split {
  int connections;
  int depth;  // Operations in each connection's pipeline.
  int threads;

  std::string ToString() const;
};

// The splits worth trying for at most `in_flight` operations. Under contention fewer can be faster.
std::vector<Split> Splits(int in_flight, bool pipelined);

struct PgOperation {
  static constexpr char kName[] = "operation";
  static constexpr char kOtherName[] = "other";

  const char* sql;                                              // Prepared as kName.
  std::function<absl::Status(int64_t, PgConnection&)> send;     // Calls Send(kName, ...) once.
  std::function<absl::Status(int64_t, const PGresult*)> check;  // Optional.
  const char* other_sql = nullptr;  // Prepared as kOtherName, for `send` to choose instead.
};

absl::StatusOr<Sample> RunLoad(const PostgresServer& server, Split split, Extent extent,
                               const PgOperation& operation);

// One caller with a connection of its own, in a process of RunOnProcesses.
absl::Status CallFromProcess(const std::string& connection_string, const PgOperation& operation,
                             Turns& turns);

// `callers` threads, each with a connection in pipeline mode on which `statements`, BEGIN and
// COMMIT are prepared under their own text.
absl::StatusOr<Sample> RunTransactions(
    const PostgresServer& server, int callers, Extent extent,
    std::span<const char* const> statements,
    const std::function<absl::Status(PgConnection&, int64_t)>& transaction);

}  // namespace inkwell::bench
