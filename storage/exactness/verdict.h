// Decides whether a compiled statement treats its exact values rightly; see
// docs/reference/exact-sql.md.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <span>
#include <vector>

#include "storage/exactness/bytecode.h"
#include "storage/exactness/parameter_rule.h"
#include "storage/exactness/tables.h"

namespace inkwell::storage::exactness {

struct Verdict {
  // `programs` are that of the statement and those of its triggers. A failure of `go_on`, which is
  // asked now and then, ends the work.
  static absl::StatusOr<Verdict> Of(std::span<const Bytecode> programs, Tables tables,
                                    int parameter_count, absl::FunctionRef<absl::Status()> go_on);

  absl::Status fault;  // The first that no values of the parameters can avoid.
  // Whether all faults are comparisons that a collation and an affinity would put right.
  bool only_compares_wrongly = true;

  std::vector<ParameterRule> parameters;
  // By result column. Empty unless the statement uses a table with exact columns.
  std::vector<ExactKind> results;
  // The exact columns whose new values are known only when it runs.
  std::vector<const ColumnType*> unproven_columns;

  Tables tables;  // Keeps the columns above.
};

}  // namespace inkwell::storage::exactness
