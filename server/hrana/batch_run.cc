#include "server/hrana/batch_run.h"

#include <algorithm>

#include "base/packed_reader.h"
#include "storage/errors.h"

namespace inkwell::server::hrana {
namespace {

using Effect = SqlText::Effect;

constexpr ErrorKind kManyStatements{absl::StatusCode::kInvalidArgument, "SQL_MANY_STATEMENTS"};

// A chain is sent again for each page of its results, and built again after a failure.
constexpr size_t kMaxChainSteps = 128;
constexpr size_t kMaxChainBytes = 32 * storage::kKiB;

}  // namespace

BatchRun::BatchRun(const Request& request, Session& session, StepWriter& writer)
    : request_(request), session_(session), writer_(writer) {}

// Steps that are not settled are earlier ones of the chain, and must have succeeded by then.
bool BatchRun::Holds(const Condition& condition, bool autocommit) const {
  const auto holds = [&](const Condition& part) { return Holds(part, autocommit); };
  const Outcome outcome =
      condition.step < outcomes_.size() ? outcomes_[condition.step] : Outcome::kOk;
  switch (condition.kind) {
    case Condition::Kind::kAnd:
      return std::ranges::all_of(condition.parts, holds);
    case Condition::Kind::kOr:
      return std::ranges::any_of(condition.parts, holds);
    case Condition::Kind::kNot:
      return std::ranges::none_of(condition.parts, holds);
    case Condition::Kind::kOk:
      return outcome == Outcome::kOk;
    case Condition::Kind::kError:
      return outcome == Outcome::kError;
    case Condition::Kind::kIsAutocommit:
      break;
  }
  return autocommit;
}

absl::StatusOr<const SqlText*> BatchRun::RunnableSql(const Step& step,
                                                     const absl::Status& room) const {
  ABSL_ASSIGN_OR_RETURN(const SqlText* sql, session_.SqlOf(step));
  if (request_.kind == Request::Kind::kSequence) return sql;
  if (sql->several) {
    return kManyStatements("the text has several statements; send them as a batch or a sequence");
  }
  if (sql->gives_result && !room.ok()) return room;
  return sql;
}

const v1::Call* BatchRun::Next(const absl::Status& room) {
  if (chain_.empty()) {
    BuildChain(room);
  } else if (!room.ok() && request_.kind != Request::Kind::kSequence) {
    Refuse(room);
  }
  if (chain_.empty()) return nullptr;
  *call_.mutable_sql()->mutable_state() = session_.state();
  return &call_;
}

void BatchRun::BuildChain(const absl::Status& room) {
  v1::SqlRequest& chain = *call_.mutable_sql();
  chain.Clear();
  chain_start_ = outcomes_.size();
  bool autocommit = session_.is_autocommit();
  size_t bytes = 0;
  for (const Step& step : std::span(request_.steps).subspan(chain_start_)) {
    if (!Holds(step.condition, autocommit)) {
      if (!chain_.empty()) return;
      outcomes_.push_back(Outcome::kSkipped);
      return writer_.Skip();
    }
    const absl::StatusOr<const SqlText*> sql = RunnableSql(step, room);
    if (!sql.ok()) return chain_.empty() ? Fail(sql.status()) : void();
    bytes += (*sql)->text.size() + step.values.ByteSizeLong();
    if (!chain_.empty() && (bytes > kMaxChainBytes || chain_.size() == kMaxChainSteps)) return;
    chain_.push_back(*sql);
    v1::Statement& statement = *chain.add_statements() = step.values;
    statement.set_sql((*sql)->text);
    statement.set_pack_rows(true);
    if ((*sql)->effect == Effect::kMayEnd) return;
    if ((*sql)->effect != Effect::kNone) autocommit = (*sql)->effect == Effect::kEnds;
  }
}

void BatchRun::Take(const v1::Reply& reply, const absl::Status& room) {
  if (!reply.has_sql()) return Refuse(ToStatus(reply.error()));
  const v1::SqlResponse& response = reply.sql();
  session_.state() = response.state();
  call_.mutable_sql()->set_resume(true);
  if (request_.kind == Request::Kind::kSequence) {
    if (response.more()) return;
    response.has_error() ? Fail(ToStatus(response.error())) : SucceedWithoutResult();
    return chain_.clear();
  }
  for (const v1::StatementResult& page : response.results()) {
    const bool is_final = &page == &*response.results().rbegin();
    while (!chain_.at(position())->gives_result) SucceedWithoutResult();
    const bool ran_last =
        is_final && !response.has_error() && response.state().next_statement() == position() + 1;
    if (!room.ok() && ran_last && page.has_packed_rows() && page.rows_changed() == 0) {
      in_result_ = true;
      return Refuse(room);
    }
    // An error that names no statement has ended the last result.
    const bool cut = response.has_error() && !response.error().metadata().contains("statement");
    AddPage(page, !(is_final && (response.partial() || cut)));
  }
  if (response.more()) return;
  EndChain(in_result_ ? 0 : response.state().next_statement(),
           response.has_error() ? ToStatus(response.error()) : absl::OkStatus());
}

void BatchRun::AddPage(const v1::StatementResult& page, bool last) {
  if (!std::exchange(in_result_, true)) writer_.Begin(outcomes_.size(), page);
  if (page.has_packed_rows() && request_.steps[outcomes_.size()].want_rows) {
    const PackedReader rows = PackedReader::Open(page.packed_rows()).value();
    v1::Row row;
    for (int index = 0; index < rows.count(); ++index) {
      rows.Read(index, row);
      writer_.AddRow(row);
    }
  }
  if (!last) return;
  in_result_ = false;
  writer_.End(page);
  outcomes_.push_back(Outcome::kOk);
}

// The first `settled` steps of the chain have run. A failure may have taken their results with it.
void BatchRun::EndChain(size_t settled, const absl::Status& failure) {
  while (position() < std::min(settled, chain_.size())) {
    chain_[position()]->gives_result ? Fail(failure) : SucceedWithoutResult();
  }
  if (!failure.ok() && position() < chain_.size()) Fail(failure);
  chain_.clear();
}

// What is left of a transaction must not commit, nor run outside it.
void BatchRun::Refuse(const absl::Status& failure) {
  v1::SqlState& state = session_.state();
  const size_t settled = call_.sql().resume() && !in_result_ ? state.next_statement() : 0;
  if (!session_.is_autocommit() || chain_[position()]->effect == Effect::kBegins) {
    state.set_transaction(v1::SqlState::TRANSACTION_FAILED);
  }
  EndChain(settled, failure);
}

void BatchRun::SucceedWithoutResult() {
  writer_.Begin(outcomes_.size(), v1::StatementResult::default_instance());
  writer_.End(v1::StatementResult::default_instance());
  outcomes_.push_back(Outcome::kOk);
}

void BatchRun::Fail(const absl::Status& status) {
  in_result_ = false;
  writer_.Fail(outcomes_.size(), status);
  outcomes_.push_back(Outcome::kError);
}

}  // namespace inkwell::server::hrana
