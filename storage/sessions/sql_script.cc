#include "storage/sessions/sql_script.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <utility>

#include "storage/sqlite/script.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

constexpr size_t kPageSize = 256 * kKiB;

// The bindings that name one of `parameters`.
void CopyBindings(const v1::Statement& from, const std::vector<std::string>& parameters,
                  v1::Statement& to) {
  absl::flat_hash_set<std::string_view> names;
  for (const std::string_view name : parameters) names.insert({name, name.substr(1)});
  for (const v1::Binding& binding : from.bindings()) {
    if (names.contains(binding.name())) *to.add_bindings() = binding;
  }
}

}  // namespace

SqlScript::SqlScript(const v1::SqlRequest& request, v1::SqlResponse& response,
                     const Settings& settings)
    : request_(request), response_(response), settings_(settings) {
  state() = request.state();
  if (request.resume()) return;
  state().clear_next_statement();
  state().clear_next_offset();
  state().clear_next_arg();
  state().clear_in_result();
}

bool SqlScript::Ready() {
  if (failed() || in_result()) return false;
  if (!found_) {
    const absl::StatusOr<bool> found = FindStatement();
    if (!found.ok()) Fail(found.status());
    found_ = found.value_or(false);
  }
  return found_ && room() > 0;
}

absl::StatusOr<bool> SqlScript::FindStatement() {
  while (std::cmp_less(state().next_statement(), request_.statements_size())) {
    if (!whole().has_sql() && !whole().has_template_name()) {
      return kInvalidRequest("a SQL session takes only `sql` or `template_name`");
    }
    if (state().next_offset() > whole().sql().size() ||
        std::cmp_greater(state().next_arg(), whole().args_size())) {
      return kInvalidRequest("`resume` needs the same request again, with the last `state`");
    }
    const std::string_view rest = std::string_view(whole().sql()).substr(state().next_offset());
    text_ = rest;
    if (const size_t semicolon = rest.find(';'); semicolon != rest.npos) {
      const std::string_view allowed = rest.substr(0, settings_.max_sql_size);
      const ScriptStatement first = FirstStatement(allowed);
      if (first.complete && !first.text.empty()) text_ = first.text;
    }
    is_last_ = CodeOf(rest.substr(text_.size())).empty();
    if (whole().has_sql() && CodeOf(text_).empty()) {
      Advance(text_.size(), 0);
      continue;
    }
    control_ = Control::Parse(text_);
    control_.mistake.Update(CheckValuesFit());
    args_taken_ = 0;
    return true;
  }
  return false;
}

absl::Status SqlScript::CheckValuesFit() const {
  const bool is_control = control_.kind != Control::Kind::kNone;
  const bool alone = is_last_ && state().next_offset() == 0 && !is_control;
  if (!alone && (HasBatch(whole()) || whole().has_expect() || !whole().columns().empty())) {
    return kInvalidRequest(
        "`batch`, `expect` and `columns` need a Statement that holds one ordinary statement");
  }
  if (is_control && is_last_ && std::cmp_less(state().next_arg(), whole().args_size())) {
    return kInvalidBinding("the statements take ", state().next_arg(), " values, but were given ",
                           whole().args_size());
  }
  return absl::OkStatus();
}

absl::StatusOr<Source> SqlScript::Compile(Connection& connection) const {
  if (text_.size() == whole().sql().size()) return Source::Compile(connection, whole());
  v1::Statement part;
  part.set_sql(text_);
  part.set_is_batch(HasEmptyBatch(whole()));
  return Source::Compile(connection, part);
}

absl::StatusOr<const v1::Statement*> SqlScript::Bind(const Source& source, bool must_copy,
                                                     v1::Statement& copy) {
  const std::vector<std::string>& parameters = source.statement.parameter_names();
  const bool has_spare_bindings = std::cmp_greater(whole().bindings_size(), parameters.size());
  if (is_last_ && state().next_offset() == 0) {
    if (!must_copy && !has_spare_bindings) return &whole();
    copy = whole();
    if (!has_spare_bindings) return &copy;
    copy.clear_bindings();
  } else {
    // The last takes all that are left, so that the binder finds any too many.
    const int first = static_cast<int>(state().next_arg());
    const int left = whole().args_size() - first;
    args_taken_ = is_last_ ? left : std::min(left, static_cast<int>(parameters.size()));
    copy.mutable_args()->Add(whole().args().begin() + first,
                             whole().args().begin() + first + args_taken_);
  }
  CopyBindings(whole(), parameters, copy);
  return &copy;
}

void SqlScript::RunSetting() {
  if (!control_.is_switch()) return MoveOn();
  const bool is_deferral = control_.kind == Control::Kind::kDeferForeignKeys;
  if (control_.reads_switch()) {
    v1::StatementResult& result = BeginResult();
    result.add_columns()->set_name(is_deferral ? "defer_foreign_keys" : "foreign_keys");
    const bool on = is_deferral ? state().defer_foreign_keys() : !state().foreign_keys_off();
    if (whole().pack_rows()) {
      RowPacker row;
      row.AddInteger(on ? 1 : 0);
      row.EndRow();
      std::move(row).Pack(1, *result.mutable_packed_rows());
    } else {
      result.add_rows()->add_values()->set_integer(on ? 1 : 0);
    }
    kept_bytes_ += result.ByteSizeLong();
  } else if (is_deferral) {
    state().set_defer_foreign_keys(*control_.value);
  } else if (state().transaction() == v1::SqlState::TRANSACTION_UNSPECIFIED) {  // As in SQLite.
    state().set_foreign_keys_off(!*control_.value);
  }
  MoveOn();
}

v1::StatementResult& SqlScript::BeginResult() {
  response_.mutable_results()->DeleteSubrange(kept_results_,
                                              response_.results_size() - kept_results_);
  try_.reset();
  return *response_.add_results();
}

size_t SqlScript::room() const {
  // A size is an estimate, of at least a quarter of what is sent.
  const size_t page = std::min(kPageSize, settings_.max_response_size / 4);
  return page - std::min(page, kept_bytes_);
}

void SqlScript::NoteTry(size_t bytes, std::optional<RequestCounters::Values> counters_if_finished) {
  try_ = {bytes, counters_if_finished};
}

void SqlScript::KeepRows() {
  kept_results_ = response_.results_size();
  if (!try_) return;
  kept_bytes_ += try_->bytes;
  state().set_in_result(!try_->counters);
  if (const std::optional<RequestCounters::Values> counters = try_->counters) {
    state().set_last_insert_rowid(counters->last_insert_rowid);
    state().set_changes(counters->changes);
    state().set_total_changes(counters->total_changes);
  }
  try_.reset();
}

void SqlScript::MoveOn() {
  KeepRows();
  Advance(text_.size(), args_taken_);
  found_ = false;
}

void SqlScript::Advance(size_t text_size, int args) {
  state().set_next_statement(state().next_statement() + (is_last_ ? 1 : 0));
  state().set_next_offset(is_last_ ? 0 : state().next_offset() + text_size);
  state().set_next_arg(is_last_ ? 0 : state().next_arg() + args);
}

void SqlScript::DropResults() {
  response_.clear_results();
  kept_results_ = 0;
}

void SqlScript::Fail(const absl::Status& status) {
  if (failed()) return;
  response_.mutable_results()->DeleteSubrange(kept_results_,
                                              response_.results_size() - kept_results_);
  // A statement whose first rows have been given lies behind the position already.
  *response_.mutable_error() = ToError(
      in_result() ? status
                  : WithMetadata(WithMetadata(status, "statement", state().next_statement()),
                                 "statement_offset", state().next_offset()));
}

void SqlScript::Conclude() {
  (void)Ready();
  if (failed()) state().clear_in_result();
  response_.set_partial(in_result());
  response_.set_more(!failed() && (found_ || in_result()));
}

}  // namespace inkwell::storage
