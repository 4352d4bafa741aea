#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>

#include "client/cli/importing/options.h"
#include "client/sql_session.h"

namespace inkwell::cli {

struct ImportReport {
  uint64_t rows = 0;
  uint64_t skipped = 0;  // For a conflict.
  int64_t title_lines = 0;
  std::string created;  // The table's definition, if it is new.
};

// Inside a transaction of `sql` it commits nothing, and a failure undoes only its own work.
absl::StatusOr<ImportReport> Import(SqlSession& sql, CallOptions call,
                                    const ImportOptions& options);

}  // namespace inkwell::cli
