#include "tests/bench/workload.h"

namespace inkwell::bench {

std::vector<Benchmark> Catalog() {
  constexpr Calls kPipelined{.in_flight = 64};
  constexpr Calls kUnary{.in_flight = 64, .unary = true};
  constexpr Calls kOneCaller{.in_flight = 1};

  std::vector<Benchmark> all;
  all.emplace_back(1, "insert of 100 bytes, 64 in flight", 5, Inserts(kPipelined));
  all.emplace_back(2, "point read, 64 in flight", 2, PointReads(kPipelined));
  all.emplace_back(3, "TPC-B-like, 64 in flight", 4, Transfers(kPipelined));
  all.emplace_back(4, "compare-and-swap commit with receipt, 64 in flight", 3, Commits(kPipelined));
  all.emplace_back(kOutboxWorkload, "entity upsert with one envelope, 64 in flight", 3,
                   EmittingUpserts(kPipelined));
  all.emplace_back(6, "bulk insert of 1M rows", 2, BulkInsert());
  all.emplace_back(7, "scan of 1M rows", 2, Scan());
  all.emplace_back(8, "insert, 64 unary RPCs in flight", 1.3, Inserts(kUnary));
  all.emplace_back(9, "point read, 64 unary RPCs in flight", 0.85, PointReads(kUnary));
  all.emplace_back(10, "one caller: point read", 1, PointReads(kOneCaller));
  all.emplace_back(10, "one caller: insert", 1, Inserts(kOneCaller));
  all.emplace_back(10, "one caller: interactive TPC-B-like", 1, InteractiveTransfers());
  all.emplace_back(11, "exact sum of 1M decimals", 1, DecimalSums());
  all.emplace_back(12, "relation query: latest price of 1,000 symbols in 1M rows", 1 / 1.1,
                   LatestPrices());
  return all;
}

}  // namespace inkwell::bench
