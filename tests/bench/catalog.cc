#include "tests/bench/workload.h"

namespace inkwell::bench {
namespace {

void AddRowsWithTargets(int scale, std::vector<Benchmark>& all) {
  const Calls pipelined{.in_flight = 64};
  const Calls unary{.in_flight = 64, .unary = true};
  const Calls one_caller{.in_flight = 1};
  const std::string millions = absl::StrCat(scale, "M");
  const auto add_with_limit = [&](auto... row) {
    all.emplace_back(std::move(row)...).in_process = true;
  };

  add_with_limit(1, "insert of 100 bytes, 64 in flight", 5, Inserts(pipelined));
  add_with_limit(2, "point read, 64 in flight", 2, PointReads(pipelined, scale));
  add_with_limit(3, "TPC-B-like, 64 in flight", 4, Transfers(pipelined, scale));
  all.emplace_back(4, "compare-and-swap commit with receipt, 64 in flight", 3, Commits(pipelined));
  all.emplace_back(kOutboxWorkload, "entity upsert with one envelope, 64 in flight", 3,
                   EmittingUpserts(pipelined));
  add_with_limit(6, "bulk insert of " + millions + " rows", 2, BulkInsert(scale));
  add_with_limit(7, "scan of " + millions + " rows", 2, Scan(scale));
  all.emplace_back(8, "insert, 64 unary RPCs in flight", 1.3, Inserts(unary));
  all.emplace_back(9, "point read, 64 unary RPCs in flight", 0.85, PointReads(unary, scale));
  add_with_limit(10, "one caller: point read", 1, PointReads(one_caller, scale));
  add_with_limit(10, "one caller: insert", 1, Inserts(one_caller));
  add_with_limit(10, "one caller: interactive TPC-B-like", 1, InteractiveTransfers(scale));
  add_with_limit(11, "exact sum of " + millions + " decimals", 1, DecimalSums(scale));
  all.emplace_back(12, "relation query: latest price of 1,000 symbols in 1M rows", 1 / 1.1,
                   LatestPrices());
}

void AddRowsWithoutTargets(const Plan& plan, std::vector<Benchmark>& all) {
  const std::vector<Split> thread_each = {{64, 1, 64}};
  const Calls threads{.in_flight = 64, .callers = Callers::kThreads, .only_splits = thread_each};
  const Calls clients{
      .in_flight = 64, .callers = Callers::kSeparateClients, .only_splits = thread_each};
  // PostgreSQL reads best on few connections, and shares a sync only among many.
  const Calls reads{.in_flight = 64, .only_splits = {{1, 64, 1}, {2, 32, 2}, {4, 16, 2}}};
  const Calls writes{.in_flight = 64,
                     .only_splits = {{8, 8, 1}, {16, 4, 1}, {32, 2, 1}, {64, 1, 1}}};
  const Calls mixed{.in_flight = 64,
                    .only_splits = {{2, 32, 2}, {4, 16, 1}, {8, 8, 1}, {16, 4, 1}}};
  const auto add = [&](int number, const char* name, std::unique_ptr<Workload> workload,
                       Setting setting = Setting::kDefault) {
    all.emplace_back(number, name, std::nullopt, std::move(workload), setting);
  };

  add(13, "insert, 64 blocking threads on one client", Inserts(threads));
  add(13, "point read, 64 blocking threads on one client", PointReads(threads, plan.scale));
  add(14, "insert, 64 separate clients", Inserts(clients));
  add(14, "point read, 64 separate clients", PointReads(clients, plan.scale));
  add(15, "90% point reads and 10% updates, 64 in flight", ReadsAndUpdates(mixed, plan.scale));
  add(16, "point read during backups, 64 in flight",
      DuringBackups(PointReads(reads, plan.scale), plan));
  add(17, "insert over TCP with TLS, 64 in flight", Inserts(writes), Setting::kTls);
  add(17, "point read over TCP with TLS, 64 in flight", PointReads(reads, plan.scale),
      Setting::kTls);
  add(18, "insert with 1 ms added to each sync, 64 in flight", Inserts(writes), Setting::kSlowSync);
}

}  // namespace

std::vector<Benchmark> Catalog(const Plan& plan) {
  std::vector<Benchmark> all;
  AddRowsWithTargets(plan.scale, all);
  AddRowsWithoutTargets(plan, all);
  return all;
}

}  // namespace inkwell::bench
