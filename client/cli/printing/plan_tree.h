#pragma once

#include "client/cli/printing/output.h"

namespace inkwell::cli {

// Whether they are those of EXPLAIN QUERY PLAN.
bool IsQueryPlan(const Columns& columns);

absl::Status PrintPlanTree(RowSource next);

}  // namespace inkwell::cli
