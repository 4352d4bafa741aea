#include "tests/bench/inkwell_load.h"
#include "tests/bench/workload.h"

namespace inkwell::bench {
namespace {

auto EmptyCalls(const Calls& calls) {
  return [calls](InkwellDatabase& inkwell, Seconds time) {
    return RunLoad(calls.client(inkwell), calls.in_flight, {time}, {});
  };
}

absl::StatusOr<Sample> SixteenEmptyTransactions(InkwellDatabase& inkwell, Seconds time) {
  return RunSessions(inkwell.client(), 16, {time}, [](SqlSession& session, int64_t) {
    const absl::Status begun = session.Execute(Sql("BEGIN")).status();
    return begun.ok() ? session.Execute(Sql("COMMIT")).status() : begun;
  });
}

void AddRowsOfOneClient(int scale, std::vector<Benchmark>& all) {
  const Calls pipelined{.in_flight = 64};
  const Calls unary{.in_flight = 64, .unary = true};
  const Calls one_caller{.in_flight = 1};
  const std::string millions = absl::StrCat(scale, "M");
  const auto add_with_limit = [&](auto... row) {
    all.emplace_back(std::move(row)...).in_process = true;
  };

  add_with_limit(1, "insert of 100 bytes, 64 in flight", 8, Inserts(pipelined));
  add_with_limit(2, "point read, 64 in flight", 3, PointReads(pipelined, scale));
  add_with_limit(3, "TPC-B-like, 64 in flight", 6, Transfers(pipelined, scale));
  all.emplace_back(4, "compare-and-swap commit with receipt, 64 in flight", 5, Commits(pipelined))
      .empty_calls = EmptyCalls(pipelined);
  all.emplace_back(kOutboxWorkload, "entity upsert with one envelope, 64 in flight", 5,
                   EmittingUpserts(pipelined))
      .empty_calls = EmptyCalls(pipelined);
  add_with_limit(6, "bulk insert of " + millions + " rows", 3, BulkInsert(scale));
  add_with_limit(7, "scan of " + millions + " rows", 2, Scan(scale));
  all.emplace_back(8, "insert, 64 unary RPCs in flight", 1.3, Inserts(unary)).empty_calls =
      EmptyCalls(unary);
  all.emplace_back(9, "point read, 64 unary RPCs in flight", 0.9, PointReads(unary, scale));
  add_with_limit(10, "one caller: point read", 1, PointReads(one_caller, scale));
  add_with_limit(10, "one caller: insert", 1, Inserts(one_caller));
  add_with_limit(10, "one caller: interactive TPC-B-like", 1, InteractiveTransfers(1, scale));
  add_with_limit(11, "exact sum of " + millions + " decimals", 1, DecimalSums(scale));
  all.emplace_back(12, "relation query: latest price of 1,000 symbols in 1M rows", 1 / 1.1,
                   LatestPrices());
  AddAnalytics(23, all);
}

// Those with the same setting are together, since PostgreSQL is started again for each.
void AddRowsOfOtherCallersAndMachines(const Plan& plan, std::vector<Benchmark>& all) {
  constexpr std::nullopt_t kNoTarget = std::nullopt;
  constexpr Setting kSlow = Setting::kSlowSync;
  const int scale = plan.scale;
  const Calls threads{.in_flight = 64, .callers = Callers::kThreads, .only_splits = {{64, 1, 64}}};
  const auto processes = [scale](const char* name) {
    return Calls{.in_flight = 64, .callers = Callers::kProcesses, .job = {name, scale}};
  };
  // PostgreSQL reads best on few connections, and shares a sync only among many.
  const Calls reads{.in_flight = 64, .only_splits = {{1, 64, 1}, {2, 32, 2}, {4, 16, 2}}};
  const Calls writes{.in_flight = 64,
                     .only_splits = {{8, 8, 1}, {16, 4, 1}, {32, 2, 1}, {64, 1, 1}}};
  const Calls mixed{.in_flight = 64,
                    .only_splits = {{2, 32, 2}, {4, 16, 1}, {8, 8, 1}, {16, 4, 1}}};
  constexpr char kProcessInserts[] = "insert, 64 separate processes";
  constexpr char kProcessReads[] = "point read, 64 separate processes";

  all.emplace_back(13, "insert, 64 blocking threads on one client", kNoTarget, Inserts(threads));
  all.emplace_back(13, "point read, 64 blocking threads on one client", kNoTarget,
                   PointReads(threads, scale));
  all.emplace_back(14, kProcessInserts, 1.5, Inserts(processes(kProcessInserts)));
  all.emplace_back(14, kProcessReads, 1, PointReads(processes(kProcessReads), scale));
  all.emplace_back(15, "90% point reads and 10% updates, 64 in flight", 2,
                   ReadsAndUpdates(mixed, scale))
      .empty_calls = EmptyCalls(mixed);
  all.emplace_back(16, "point read during backups, 64 in flight", kNoTarget,
                   DuringBackups(PointReads(reads, scale), plan));
  all.emplace_back(20, "16 callers: insert, then commit", 1.5, InteractiveInserts(16)).empty_calls =
      SixteenEmptyTransactions;

  all.emplace_back(17, "insert over TCP with TLS, 64 in flight", kNoTarget, Inserts(writes),
                   Setting::kTls);
  all.emplace_back(17, "point read over TCP with TLS, 64 in flight", kNoTarget,
                   PointReads(reads, scale), Setting::kTls);

  const Calls http{.in_flight = 64, .unary = true, .only_splits = {{64, 1, 1}}, .http = true};
  all.emplace_back(24, "insert over HTTP, 64 connections", 1, Inserts(http), Setting::kHttp);
  all.emplace_back(24, "point read over HTTP, 64 connections", 1, PointReads(http, scale),
                   Setting::kHttp);

  all.emplace_back(15, "90% point reads and 10% updates, 64 in flight, slow disk", 1.5,
                   ReadsAndUpdates(writes, scale), kSlow);
  all.emplace_back(18, "insert, 64 in flight, slow disk", 2.3, Inserts(writes), kSlow);
  all.emplace_back(20, "16 callers: insert, then commit, slow disk", 1, InteractiveInserts(16),
                   kSlow);
  all.emplace_back(21, "16 callers: interactive TPC-B-like, slow disk", 1,
                   InteractiveTransfers(16, scale), kSlow);
}

}  // namespace

std::vector<Benchmark> Catalog(const Plan& plan) {
  std::vector<Benchmark> all;
  AddRowsOfOneClient(plan.scale, all);
  AddRowsOfOtherCallersAndMachines(plan, all);
  return all;
}

}  // namespace inkwell::bench
