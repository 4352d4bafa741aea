// PostgreSQL's form of a workload that is one query.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/bench/workload.h"

namespace inkwell::bench {

// Runs `sql` again and again, after `setup`. `run` is given the operation's number.
inline Form PreparedForm(PostgresDatabase& postgres, std::string name, const std::string& setup,
                         const std::string& sql,
                         const std::function<absl::Status(PgConnection&, int64_t)>& run) {
  return {std::move(name), [=, &postgres](Seconds time) -> absl::StatusOr<Sample> {
            ABSL_ASSIGN_OR_RETURN(auto connection, PgConnection::Open(postgres.server()));
            ABSL_RETURN_IF_ERROR(connection.Run(setup));
            ABSL_RETURN_IF_ERROR(connection.Prepare("", sql.c_str()));
            return RunInTurn({time}, std::bind_front(run, std::ref(connection)));
          }};
}

// That form with each number of parallel workers that could be the best.
inline std::vector<Form> WithAnyWorkers(
    PostgresDatabase& postgres, std::string_view name, const std::string& sql,
    const std::function<absl::Status(PgConnection&, int64_t)>& run) {
  std::vector<Form> forms;
  for (const int workers : {0, 1, 4}) {
    forms.push_back(
        PreparedForm(postgres, absl::StrCat(name, ", up to ", workers, " parallel workers"),
                     absl::StrCat("SET max_parallel_workers_per_gather = ", workers), sql, run));
  }
  return forms;
}

// Runs what PreparedForm has prepared. Parameters and results are text.
inline absl::StatusOr<PgResult> RunPrepared(PgConnection& connection,
                                            const std::vector<const char*>& parameters = {}) {
  return connection.Adopt(PQexecPrepared(connection.get(), "", static_cast<int>(parameters.size()),
                                         parameters.data(), nullptr, nullptr, 0));
}

}  // namespace inkwell::bench
