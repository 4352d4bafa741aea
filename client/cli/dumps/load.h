#pragma once

#include <absl/status/statusor.h>

#include <cstdint>

#include "client/cli/dumps/contents.h"
#include "client/sql_session.h"

namespace inkwell::cli {

struct LoadReport {
  int tables = 0;
  uint64_t rows = 0;
};

// Adds all that `source` holds to the served database, or nothing. `sql` is a new session.
absl::StatusOr<LoadReport> Load(Snapshot& source, SqlSession sql, CallOptions call);

}  // namespace inkwell::cli
