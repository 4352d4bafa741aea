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

  // Called once for each server, whose database is empty.
  virtual absl::Status Load(Database&) { return absl::OkStatus(); }

  virtual absl::StatusOr<Sample> RunInkwell(InkwellDatabase& inkwell, Seconds time) = 0;

  // The fastest in a short trial is the one that is measured.
  virtual std::vector<Form> PostgresForms(PostgresDatabase& postgres) = 0;

  // What the target is a ratio to, if that is not PostgreSQL: again the fastest.
  virtual std::vector<Form> BaselineForms(InkwellDatabase&) { return {}; }
};

// How the calls reach Inkwell.
struct Calls {
  int in_flight;
  bool unary = false;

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

std::unique_ptr<Workload> Inserts(Calls calls);
std::unique_ptr<Workload> PointReads(Calls calls);
std::unique_ptr<Workload> Transfers(Calls calls);
std::unique_ptr<Workload> InteractiveTransfers();
std::unique_ptr<Workload> Commits(Calls calls);
std::unique_ptr<Workload> EmittingUpserts(Calls calls);
std::unique_ptr<Workload> BulkInsert();
std::unique_ptr<Workload> Scan();
std::unique_ptr<Workload> DecimalSums();
std::unique_ptr<Workload> LatestPrices();

struct Benchmark {
  int number;
  std::string name;
  double target;
  std::unique_ptr<Workload> workload;
};

// The delivery delays are measured after this one.
inline constexpr int kOutboxWorkload = 5;

std::vector<Benchmark> Catalog();

}  // namespace inkwell::bench
