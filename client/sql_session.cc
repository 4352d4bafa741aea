#include "client/sql_session.h"

#include "client/client.h"
#include "client/internal/session_link.h"

namespace inkwell {
namespace {

std::vector<v1::Statement> Only(v1::Statement statement) {
  std::vector<v1::Statement> statements;
  statements.push_back(std::move(statement));
  return statements;
}

}  // namespace

SqlSession Client::OpenSession(const SqlSessionOptions& options) { return {*dispatcher_, options}; }

SqlSession::SqlSession(client_internal::Dispatcher& dispatcher, const SqlSessionOptions& options)
    : link_(std::make_shared<client_internal::SessionLink>(dispatcher, options)) {}

absl::StatusOr<std::vector<v1::StatementResult>> SqlSession::Execute(v1::Statement statement,
                                                                     CallOptions options) {
  return Execute(Only(std::move(statement)), options);
}

absl::StatusOr<std::vector<v1::StatementResult>> SqlSession::Execute(
    std::vector<v1::Statement> statements, CallOptions options) {
  std::vector<v1::StatementResult> all;
  SqlResults results = Start(std::move(statements), options);
  while (results.NextResult()) {
    google::protobuf::RepeatedPtrField<v1::Row> rows;
    // Nothing reads these rows again.
    while (const v1::Row* row = results.NextRow()) rows.Add(std::move(const_cast<v1::Row&>(*row)));
    *all.emplace_back(std::move(results.result_)).mutable_rows() = std::move(rows);
  }
  ABSL_RETURN_IF_ERROR(results.status());
  return all;
}

SqlResults SqlSession::Query(v1::Statement statement, CallOptions options) {
  return Query(Only(std::move(statement)), options);
}

SqlResults SqlSession::Query(std::vector<v1::Statement> statements, CallOptions options) {
  for (v1::Statement& statement : statements) statement.set_pack_rows(true);
  return Start(std::move(statements), options);
}

SqlResults SqlSession::Start(std::vector<v1::Statement> statements, CallOptions options) {
  v1::SqlRequest request;
  for (v1::Statement& statement : statements) *request.add_statements() = std::move(statement);
  return {link_, std::move(request), options};
}

void SqlSession::Cancel() { link_->Cancel(); }

const v1::SqlState& SqlSession::state() const { return link_->state(); }

SqlResults::SqlResults(std::shared_ptr<client_internal::SessionLink> link, v1::SqlRequest request,
                       CallOptions options)
    : link_(std::move(link)),
      turn_(link_->NewTurn()),
      request_(std::move(request)),
      options_(options) {
  page_.set_more(true);
  Fetch();
  request_.set_resume(true);
}

SqlResults::~SqlResults() {
  if (link_) link_->DropResults(turn_);
}

// Takes the next page, or the failure that follows this one.
bool SqlResults::Fetch() {
  absl::StatusOr<v1::SqlResponse> next = v1::SqlResponse();
  const bool more = page_.more();
  if (more) next = link_->Send(turn_, request_, options_);
  status_.Update(page_.has_error() ? ToStatus(page_.error()) : next.status());
  page_ = std::move(next).value_or(v1::SqlResponse());
  current_ = -1;
  return more && status_.ok();
}

bool SqlResults::MoveToResult(int index) {
  absl::StatusOr<PackedReader> packed = PackedReader::Open(page_.results(index).packed_rows());
  if (!packed.ok()) {
    status_ = absl::InternalError("the daemon sent a malformed message");
    page_.Clear();
    current_ = -1;
    return false;
  }
  packed_ = *std::move(packed);
  current_ = index;
  next_row_ = 0;
  return true;
}

bool SqlResults::on_partial_result() const {
  return page_.partial() && current_ == page_.results_size() - 1;
}

bool SqlResults::NextResult() {
  while (current_ >= 0 && NextRow() != nullptr) continue;
  while (current_ + 1 == page_.results_size()) {
    if (!Fetch()) return false;
  }
  if (!MoveToResult(current_ + 1)) return false;
  v1::StatementResult& first_part = *page_.mutable_results(current_);
  result_.Clear();
  result_.mutable_columns()->Swap(first_part.mutable_columns());
  return true;
}

const v1::Row* SqlResults::NextRow() {
  if (!SeekRows()) return nullptr;
  const v1::StatementResult& part = page_.results(current_);
  if (next_row_ < part.rows_size()) return &part.rows(next_row_++);
  packed_.Read(next_row_++, unpacked_);
  return &unpacked_;
}

const PackedReader* SqlResults::NextPage() {
  if (!SeekRows() || next_row_ > 0 || packed_.count() == 0) return nullptr;
  next_row_ = packed_.count();
  return &packed_;
}

// Moves on until the current part of the result has a row left.
bool SqlResults::SeekRows() {
  while (current_ >= 0) {
    const v1::StatementResult& part = page_.results(current_);
    if (next_row_ < part.rows_size() || next_row_ < packed_.count()) return true;
    if (!on_partial_result()) {
      result_.set_rows_changed(part.rows_changed());
      if (part.has_last_insert_rowid()) result_.set_last_insert_rowid(part.last_insert_rowid());
      return false;
    }
    if (Fetch() && !page_.results().empty()) {
      MoveToResult(0);
    } else {
      Fetch();  // A page without the next rows has the reason.
    }
  }
  return false;
}

}  // namespace inkwell
