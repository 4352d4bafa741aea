#include "storage/sql/execute.h"

#include "storage/entities/statement.h"
#include "storage/outbox/consumers.h"
#include "storage/outbox/emit.h"
#include "storage/sql/cursor.h"
#include "storage/sql/idempotency.h"
#include "storage/sql/row_collector.h"
#include "storage/sqlite/schema_guard.h"

namespace inkwell::storage {
namespace {

// Statements too short to be supervised one by one are checked at this interval.
constexpr int kStatementsBetweenChecks = 16;

// Keeps the results of a request within its limit, by estimates until they come near it.
class ResponseBudget {
 public:
  ResponseBudget(const Settings& settings, size_t max_bytes)
      : settings_(settings), max_bytes_(max_bytes) {}

  // `bytes` is at least a quarter of what was added.
  absl::Status Spend(size_t bytes) {
    estimate_ += bytes;
    return estimate_ <= max_bytes_ ? absl::OkStatus() : Refusal();
  }

  size_t left() const { return max_bytes_ - estimate_; }

  absl::Status CheckExactly(const Results& results) const {
    constexpr size_t kFraming = 5;    // Around a result.
    constexpr size_t kEnvelope = 32;  // What a Pipeline reply adds to the response.
    if (4 * estimate_ + kEnvelope <= max_bytes_) return absl::OkStatus();
    size_t bytes = kEnvelope;
    for (const v1::StatementResult& result : results) bytes += result.ByteSizeLong() + kFraming;
    return bytes <= max_bytes_ ? absl::OkStatus() : Refusal();
  }

 private:
  absl::Status Refusal() const {
    if (max_bytes_ < settings_.max_response_size) {
      return kResponseTooLarge("too many replies on this stream have not been read yet");
    }
    return PastLimit(kResponseTooLarge, "the results are too large; stream them with Query",
                     "max-response-size", max_bytes_);
  }

  const Settings& settings_;
  const size_t max_bytes_;
  size_t estimate_ = 0;
};

absl::Status CollectResult(Cursor& cursor, bool packed, ResponseBudget& budget,
                           v1::StatementResult& result) {
  ABSL_ASSIGN_OR_RETURN(bool found, cursor.Next());
  // Origins would cost each point read several percent, and drivers use SQL sessions.
  cursor.ReadColumns(*result.mutable_columns(), /*with_origins=*/false);
  size_t header_bytes = 8;
  for (const v1::Column& column : result.columns()) {
    header_bytes += 4 + column.name().size() + column.declared_type().size();
  }
  ABSL_RETURN_IF_ERROR(budget.Spend(header_bytes));
  RowCollector rows(cursor, packed, result);
  while (found) {
    ABSL_ASSIGN_OR_RETURN(const size_t bytes, rows.Add());
    ABSL_RETURN_IF_ERROR(budget.Spend(bytes));
    ABSL_ASSIGN_OR_RETURN(found, cursor.Next());
  }
  rows.Finish();
  result.set_rows_changed(cursor.rows_changed());
  if (const auto rowid = cursor.last_insert_rowid()) result.set_last_insert_rowid(*rowid);
  return absl::OkStatus();
}

absl::Status CollectEntities(Connection& connection, const v1::Statement& statement,
                             ResponseBudget& budget, v1::StatementResult& result) {
  const bool writes = WritesEntities(statement);
  if (writes) {
    ABSL_RETURN_IF_ERROR(CheckMayWrite(connection));
  }
  ABSL_RETURN_IF_ERROR(RunEntityStatement(connection, statement, budget.left(), result));
  ABSL_RETURN_IF_ERROR(CheckRowCount(statement.expect(), writes,
                                     writes ? result.rows_changed() : result.entities_size(),
                                     /*finished=*/true));
  constexpr size_t kFraming = 5;
  return budget.Spend(kFraming + result.ByteSizeLong());
}

absl::Status RunStatement(Connection& connection, ForeignKeyGuard& keys,
                          const v1::Statement& statement, ResponseBudget& budget,
                          Results& results) {
  if (IsEntityStatement(statement)) {
    return CollectEntities(connection, statement, budget, *results.Add());
  }
  ABSL_ASSIGN_OR_RETURN(Source source, Source::Compile(connection, statement));
  const std::string_view sql = source.statement.sql();
  Cursor cursor(connection, statement, std::move(source));
  ABSL_RETURN_IF_ERROR(cursor.Open({results.data(), static_cast<size_t>(results.size())}));
  const auto collect = [&] {
    return CollectResult(cursor, statement.pack_rows(), budget, *results.Add());
  };
  if (!cursor.traits().changes_schema) return collect();
  return keys.Run(sql, [&] { return GuardSchemaChange(connection, sql, collect); });
}

// Calls `visit` for each statement until it says false, and names the statement in a failure.
template <typename Visit>
absl::Status ForEachStatement(Connection& connection, const Statements& statements, Visit visit) {
  for (int i = 0; i < statements.size(); ++i) {
    if ((i + 1) % kStatementsBetweenChecks == 0) {
      ABSL_RETURN_IF_ERROR(connection.CheckSupervision());
    }
    const absl::StatusOr<bool> go_on = visit(statements[i]);
    if (!go_on.ok()) {
      return WithMetadata(statements.size() == 1
                              ? go_on.status()
                              : WithContext(go_on.status(), absl::StrCat("statement ", i)),
                          "statement", i);
    }
    if (!*go_on) break;
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<bool> Writes(Connection& connection, const v1::ExecuteRequest& request) {
  bool writes = false;
  ABSL_RETURN_IF_ERROR(ForEachStatement(
      connection, request.statements(), [&](const v1::Statement& each) -> absl::StatusOr<bool> {
        if (IsEntityStatement(each)) {
          writes = WritesEntities(each);
          return !writes;
        }
        ABSL_ASSIGN_OR_RETURN(const Source source, Source::Compile(connection, each));
        writes = source.statement.traits().writes;
        return !writes;
      }));
  return writes;
}

absl::Status RunStatements(Connection& connection, ForeignKeyGuard& keys,
                           const Statements& statements, size_t max_bytes, Results& results) {
  ResponseBudget budget(connection.settings(), max_bytes);
  ABSL_RETURN_IF_ERROR(ForEachStatement(
      connection, statements, [&](const v1::Statement& each) -> absl::StatusOr<bool> {
        ABSL_RETURN_IF_ERROR(RunStatement(connection, keys, each, budget, results));
        return true;
      }));
  return budget.CheckExactly(results);
}

absl::Status Execute(Connection& connection, const v1::ExecuteRequest& request,
                     std::string_view request_hash, size_t max_bytes,
                     v1::ExecuteResponse& response) {
  const auto run = [&]() -> absl::Status {
    if (request.has_acknowledge()) {
      ABSL_RETURN_IF_ERROR(Acknowledge(connection, request.acknowledge()));
    }
    ForeignKeyGuard keys(connection);
    ABSL_RETURN_IF_ERROR(RunStatements(connection, keys, request.statements(), max_bytes,
                                       *response.mutable_results()));
    ABSL_RETURN_IF_ERROR(keys.Finish());
    return Emit(connection, request.emit());
  };
  if (request.idempotency_key().empty()) return run();
  if (request.read_only()) {
    return kInvalidRequest(
        "a `read_only` request stores nothing, so it takes no `idempotency_key`");
  }
  ABSL_RETURN_IF_ERROR(RunOnce(connection, request.idempotency_key(), request_hash, response, run));
  if (!response.replayed()) return absl::OkStatus();
  return ResponseBudget(connection.settings(), max_bytes).Spend(response.ByteSizeLong());
}

}  // namespace inkwell::storage
