#include "tests/bench/postgres_connection.h"

#include <absl/log/check.h>
#include <absl/status/status_macros.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

namespace inkwell::bench {

absl::StatusOr<PgConnection> PgConnection::Open(const std::string& connection_string) {
  PgConnection connection;
  connection.connection_.reset(PQconnectdb(connection_string.c_str()));
  if (PQstatus(connection.get()) != CONNECTION_OK) return connection.LastError();
  return connection;
}

absl::Status PgConnection::LastError() const {
  return absl::InternalError(absl::StrCat("PostgreSQL: ", PQerrorMessage(get())));
}

absl::StatusOr<PgResult> PgConnection::Adopt(PGresult* result) const {
  PgResult owned(result);
  const ExecStatusType status = PQresultStatus(result);
  if (status == PGRES_FATAL_ERROR || status == PGRES_PIPELINE_ABORTED) return LastError();
  return owned;
}

absl::Status PgConnection::Run(const std::string& sql) {
  return Adopt(PQexec(get(), sql.c_str())).status();
}

absl::StatusOr<int64_t> PgConnection::ReadInteger(const std::string& sql) {
  ABSL_ASSIGN_OR_RETURN(const PgResult result, Adopt(PQexec(get(), sql.c_str())));
  int64_t value = 0;
  if (PQntuples(result.get()) != 1 || !absl::SimpleAtoi(PQgetvalue(result.get(), 0, 0), &value)) {
    return absl::InternalError(absl::StrCat("no integer from ", sql));
  }
  return value;
}

absl::Status PgConnection::Prepare(const char* name, const char* sql) {
  return Adopt(PQprepare(get(), name, sql, 0, nullptr)).status();
}

absl::Status PgConnection::Send(const char* name,
                                std::initializer_list<std::string_view> parameters) {
  constexpr size_t kMost = 8;
  constexpr int kBinary = 1;
  CHECK_LE(parameters.size(), kMost);
  const char* values[kMost] = {};
  int lengths[kMost] = {};
  int formats[kMost] = {};
  int count = 0;
  for (const std::string_view parameter : parameters) {
    values[count] = parameter.data();
    lengths[count] = static_cast<int>(parameter.size());
    formats[count++] = kBinary;
  }
  if (PQsendQueryPrepared(get(), name, count, values, lengths, formats, kBinary) == 0) {
    return LastError();
  }
  return absl::OkStatus();
}

absl::Status PgConnection::Sync() {
  if (PQpipelineSync(get()) == 0) return LastError();
  while (PQstatus(get()) == CONNECTION_OK) {
    PGresult* next = PQgetResult(get());
    if (next == nullptr) continue;  // The end of one statement's results.
    ABSL_ASSIGN_OR_RETURN(const PgResult result, Adopt(next));
    if (PQresultStatus(next) == PGRES_PIPELINE_SYNC) return absl::OkStatus();
  }
  return LastError();
}

absl::Status PgConnection::FinishCopy() {
  while (PGresult* next = PQgetResult(get())) ABSL_RETURN_IF_ERROR(Adopt(next).status());
  return absl::OkStatus();
}

}  // namespace inkwell::bench
