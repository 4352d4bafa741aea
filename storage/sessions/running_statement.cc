#include "storage/sessions/running_statement.h"

#include "storage/schema/unenforced_keys.h"
#include "storage/sql/row_collector.h"
#include "storage/sqlite/schema_guard.h"

namespace inkwell::storage {
namespace {

// For a statement of a session whose foreign keys are off. Comparing all keys reads whole tables,
// so it is spared where SQLite's own checks come to the same: one run, with no cascade or trigger.
absl::StatusOr<bool> MayBeEnforced(Connection& connection, SqlScript& script) {
  const absl::StatusOr<Source> source = script.Compile(connection);
  if (!source.ok()) return false;
  const Traits& traits = source->statement.traits();
  if (!traits.writes || traits.changes_schema) return true;
  if (HasBatch(script.whole())) return false;
  absl::StatusOr<Statement> program =
      connection.PrepareAfresh(absl::StrCat("EXPLAIN ", source->statement.sql()), Trust::kUser);
  if (!program.ok()) return false;
  bool fires = false;
  ABSL_RETURN_IF_ERROR(program->ForEachRow([&] { fires |= program->bytes(1) == "Program"; }));
  return !fires;
}

}  // namespace

absl::StatusOr<bool> RunningStatement::Start(SqlScript& script, Source source, size_t room,
                                             bool may_pause) {
  const v1::SqlState& state = script.state();
  connection_.Local<RequestCounters>().set_values({state.last_insert_rowid(),
                                                   static_cast<int64_t>(state.changes()),
                                                   static_cast<int64_t>(state.total_changes())});
  packed_ = script.whole().pack_rows();
  const bool must_copy = may_pause && source.statement.column_count() > 0;
  ABSL_ASSIGN_OR_RETURN(const v1::Statement* bound, script.Bind(source, must_copy, copy_));
  const std::string_view sql = source.statement.sql();
  cursor_.emplace(connection_, *bound, std::move(source));
  ABSL_RETURN_IF_ERROR(cursor_->Open());
  const auto run = [&]() -> absl::Status {
    v1::StatementResult& result = script.BeginResult();
    ABSL_ASSIGN_OR_RETURN(on_row_, cursor_->Next());
    cursor_->ReadColumns(*result.mutable_columns());
    constexpr size_t kFraming = 8;
    return AddRows(script, result, kFraming + result.ByteSizeLong(), room);
  };
  ABSL_RETURN_IF_ERROR(
      cursor_->traits().changes_schema
          ? keys_.Run(sql, [&] { return GuardSchemaChange(connection_, sql, run); })
          : run());
  return !on_row_;
}

absl::StatusOr<bool> RunningStatement::Resume(SqlScript& script) {
  cursor_->timer().Resume();
  ABSL_RETURN_IF_ERROR(AddRows(script, script.BeginResult(), 0, script.room()));
  return !on_row_;
}

absl::Status RunningStatement::AddRows(SqlScript& script, v1::StatementResult& result, size_t bytes,
                                       size_t room) {
  RowCollector rows(*cursor_, packed_, result);
  for (bool first = true; on_row_ && (bytes < room || first); first = false) {
    ABSL_ASSIGN_OR_RETURN(const size_t size, rows.Add());
    bytes += size;
    ABSL_ASSIGN_OR_RETURN(on_row_, cursor_->Next());
  }
  rows.Finish();
  if (on_row_) {
    cursor_->timer().Pause();
    script.NoteTry(bytes, std::nullopt);
    return absl::OkStatus();
  }
  result.set_rows_changed(cursor_->rows_changed());
  if (const auto rowid = cursor_->last_insert_rowid()) result.set_last_insert_rowid(*rowid);
  script.NoteTry(bytes, connection_.Local<RequestCounters>().values());
  return absl::OkStatus();
}

absl::Status RunningStatement::Drop(SqlScript& script) {
  if (!cursor_->traits().writes) return absl::OkStatus();
  while (on_row_) {
    ABSL_ASSIGN_OR_RETURN(on_row_, cursor_->Next());
  }
  script.NoteTry(0, connection_.Local<RequestCounters>().values());
  return absl::OkStatus();
}

absl::Status RunAlone(Connection& connection, SqlScript& script) {
  ForeignKeyGuard keys(connection);
  std::optional<UnenforcedKeys> unenforced;
  if (script.state().foreign_keys_off() && !connection.read_only()) {
    ABSL_ASSIGN_OR_RETURN(const bool enforce, MayBeEnforced(connection, script));
    if (!enforce) {
      ABSL_RETURN_IF_ERROR(keys.DeferChecks());
      unenforced.emplace(connection);
    }
  }
  const size_t limit = connection.settings().max_response_size;
  ABSL_ASSIGN_OR_RETURN(Source source, script.Compile(connection));
  ABSL_ASSIGN_OR_RETURN(const bool ended, RunningStatement(connection, keys)
                                              .Start(script, std::move(source),
                                                     connection.read_only() ? script.room() : limit,
                                                     /*may_pause=*/false));
  if (ended) return keys.Finish();
  if (connection.read_only()) return kNotBrief();
  return PastLimit(kResponseTooLarge, "the rows of this write are too many; run it after BEGIN",
                   "max-response-size", limit);
}

}  // namespace inkwell::storage
