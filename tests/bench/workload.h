// A workload is one job that both servers do. To add one, write a class and list it in catalog.cc.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tests/bench/database.h"
#include "tests/bench/postgres_load.h"
#include "tests/bench/sample.h"
#include "tests/bench/sqlite_database.h"

namespace inkwell::bench {

// One way to do the job. A run checks its results, and takes about the given time unless the job
// has a fixed size.
struct Form {
  std::string name;
  std::function<absl::StatusOr<Sample>(Seconds)> run;
};

class Workload {
 public:
  virtual ~Workload() = default;

  // Called once for each database, which is empty.
  virtual absl::Status Load(Database&) { return absl::OkStatus(); }

  virtual absl::StatusOr<Sample> RunInkwell(InkwellDatabase& inkwell, Seconds time) = 0;

  // The fastest in a short trial is the one that is measured.
  virtual std::vector<Form> PostgresForms(PostgresDatabase& postgres) = 0;

  // What the target is a ratio to, if that is not PostgreSQL: again the fastest.
  virtual std::vector<Form> BaselineForms(InkwellDatabase&) { return {}; }

  // For Callers::kProcesses: what one of the processes does.
  virtual absl::Status RunCaller(const CallerJob&, Turns&) {
    return absl::UnimplementedError("the workload has no form for a process of its own");
  }

  // The same job on SQLite in this process, for the benchmarks that ask for that limit.
  virtual absl::StatusOr<Sample> RunSqlite(SqliteDatabase&, Seconds) {
    return absl::UnimplementedError("the workload has no form for SQLite alone");
  }
};

enum class Callers {
  kOne,        // One thread, whose calls are asynchronous if several are in flight.
  kThreads,    // A blocking thread for each call in flight, all on one Client.
  kProcesses,  // A process for each, with one blocking caller.
};

// How the calls reach the servers.
struct Calls {
  int in_flight;
  bool unary = false;
  Callers callers = Callers::kOne;
  std::vector<Split> only_splits;  // The forms of PostgreSQL to try; empty for all.

  CallerJob job = {};  // For kProcesses, without the server.
  bool http = false;   // A connection for each call, with the unary RPCs as the baseline.

  absl::StatusOr<Sample> RunProcesses(bool on_postgres, const std::string& address,
                                      Extent extent) const {
    return RunOnProcesses(in_flight, extent, {job.workload, job.scale, on_postgres, address});
  }

  std::vector<Split> splits(bool pipelined) const {
    return only_splits.empty() ? Splits(in_flight, pipelined) : only_splits;
  }

  Client& client(InkwellDatabase& inkwell) const {
    return unary ? inkwell.unary_client() : inkwell.client();
  }
};

// A form for each of `splits`.
inline std::vector<Form> FormsOf(const std::vector<Split>& splits,
                                 const std::function<absl::StatusOr<Sample>(Split, Seconds)>& run) {
  std::vector<Form> forms;
  forms.reserve(splits.size());
  for (const Split& split : splits)
    forms.push_back({split.ToString(), std::bind_front(run, split)});
  return forms;
}

// The forms in which PostgreSQL takes `calls` of `operation`. `around` surrounds each run.
using Run = std::function<absl::StatusOr<Sample>()>;
inline std::vector<Form> FormsOf(
    const Calls& calls, bool pipelined, PostgresDatabase& postgres, const PgOperation& operation,
    const std::function<absl::StatusOr<Sample>(const Run&)>& around = [](const Run& run) {
      return run();
    }) {
  const PostgresServer& server = postgres.server();
  if (calls.callers == Callers::kProcesses) {
    return {{absl::StrCat(calls.in_flight, " processes"), [calls, &server, around](Seconds time) {
               return around(
                   [&] { return calls.RunProcesses(true, server.connection_string(), {time}); });
             }}};
  }
  return FormsOf(calls.splits(pipelined), [&server, operation, around](Split split, Seconds time) {
    return around([&] { return RunLoad(server, split, {time}, operation); });
  });
}

// `scale` multiplies the data.
std::unique_ptr<Workload> Inserts(const Calls& calls);
std::unique_ptr<Workload> PointReads(const Calls& calls, int scale);
std::unique_ptr<Workload> ReadsAndUpdates(const Calls& calls, int scale);
std::unique_ptr<Workload> Transfers(const Calls& calls, int scale);
std::unique_ptr<Workload> InteractiveTransfers(int callers, int scale);
std::unique_ptr<Workload> InteractiveInserts(int callers);
std::unique_ptr<Workload> Commits(const Calls& calls);
std::unique_ptr<Workload> EmittingUpserts(const Calls& calls);
std::unique_ptr<Workload> BulkInsert(int scale);
std::unique_ptr<Workload> Scan(int scale);
std::unique_ptr<Workload> DecimalSums(int scale);
std::unique_ptr<Workload> LatestPrices();
std::unique_ptr<Workload> DuringBackups(std::unique_ptr<Workload> workload, const Plan& plan);

struct Benchmark {
  int number;
  std::string name;
  std::optional<double> target;
  std::unique_ptr<Workload> workload;
  Setting setting = Setting::kDefault;
  // The limit to compare with: SQLite alone, or the same calls with nothing in them.
  bool in_process = false;
  std::function<absl::StatusOr<Sample>(InkwellDatabase&, Seconds)> empty_calls;
};

void AddAnalytics(int number, std::vector<Benchmark>& all);

// The delivery delays are measured after this one.
inline constexpr int kOutboxWorkload = 5;

// The number of the start-up and idle memory rows.
inline constexpr int kFootprintRows = 19;
// That of the memory of large replies and the CPU at a modest rate.
inline constexpr int kSidecarCostRows = 22;

std::vector<Benchmark> Catalog(const Plan& plan);

}  // namespace inkwell::bench
