#include "storage/sqlite/request_counters.h"

#include <sqlite3.h>

#include <utility>

#include "storage/sqlite/connection.h"

namespace inkwell::storage {

RequestCounters& RequestCounters::Of(sqlite3_context* context) {
  return *static_cast<RequestCounters*>(sqlite3_user_data(context));
}

absl::Status RequestCounters::Install(Connection& connection) {
  database_ = connection.handle();
  sqlite3_randomness(sizeof(no_rowid_), &no_rowid_);
  using Function = void (*)(sqlite3_context*, int, sqlite3_value**);
  // Inside a statement, what its triggers and earlier rows have done comes first.
  const std::pair<const char*, Function> functions[] = {
      {"changes",
       [](sqlite3_context* context, int, sqlite3_value**) {
         const RequestCounters& self = Of(context);
         const int64_t recent = self.EffectSoFar().rows_changed;
         sqlite3_result_int64(context, recent != 0 ? recent : self.changes_);
       }},
      {"total_changes",
       [](sqlite3_context* context, int, sqlite3_value**) {
         sqlite3_result_int64(context, Of(context).total_changes_);
       }},
      {"last_insert_rowid", [](sqlite3_context* context, int, sqlite3_value**) {
         const RequestCounters& self = Of(context);
         sqlite3_result_int64(context,
                              self.EffectSoFar().inserted_rowid.value_or(self.last_insert_rowid_));
       }}};
  for (const auto& [name, function] : functions) {
    const int code = sqlite3_create_function(database_, name, 0, SQLITE_UTF8 | SQLITE_INNOCUOUS,
                                             this, function, nullptr, nullptr);
    if (code != SQLITE_OK) return connection.Failure(code);
  }
  return absl::OkStatus();
}

void RequestCounters::BeginRequest() {
  total_before_statement_.reset();
  total_changes_ = changes_ = last_insert_rowid_ = 0;
}

void RequestCounters::BeginStatement() {
  total_before_statement_ = sqlite3_total_changes64(database_);
  sqlite3_set_last_insert_rowid(database_, no_rowid_);
}

RequestCounters::Effect RequestCounters::EndStatement() {
  const Effect effect = EffectSoFar();
  // A session's caller gives the starting value, so the sum may wrap.
  total_changes_ = static_cast<int64_t>(
      static_cast<uint64_t>(total_changes_) +
      static_cast<uint64_t>(sqlite3_total_changes64(database_) - *total_before_statement_));
  total_before_statement_.reset();
  changes_ = effect.rows_changed;
  last_insert_rowid_ = effect.inserted_rowid.value_or(last_insert_rowid_);
  return effect;
}

RequestCounters::Effect RequestCounters::EffectSoFar() const {
  Effect effect;
  if (!total_before_statement_) return effect;
  if (sqlite3_total_changes64(database_) != *total_before_statement_) {
    effect.rows_changed = sqlite3_changes64(database_);
  }
  const int64_t rowid = sqlite3_last_insert_rowid(database_);
  if (rowid != no_rowid_) effect.inserted_rowid = rowid;
  return effect;
}

}  // namespace inkwell::storage
