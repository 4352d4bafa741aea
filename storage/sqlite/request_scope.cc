#include "storage/sqlite/request_scope.h"

#include "storage/hooks/sql_memory.h"
#include "storage/sqlite/connection.h"
#include "storage/sqlite/request_counters.h"

namespace inkwell::storage {

RequestScope::RequestScope(Connection& connection, Terms terms)
    : connection_(connection), terms_(terms) {
  connection.request_ = this;
  RenewSqlAllowance(!connection.read_only());
  connection.Local<RequestCounters>().BeginRequest();
  if (terms_.brief) connection.ApplyLimits();
}

RequestScope::~RequestScope() {
  connection_.request_ = nullptr;
  if (terms_.brief) connection_.ApplyLimits();
}

}  // namespace inkwell::storage
