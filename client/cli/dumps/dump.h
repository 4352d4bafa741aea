#pragma once

#include "client/sql_session.h"

namespace inkwell::cli {

// Prints one snapshot as SQL. Inside a transaction of `sql`, that is what the transaction sees.
absl::Status Dump(SqlSession& sql, CallOptions call);

}  // namespace inkwell::cli
