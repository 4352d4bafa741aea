#include "tests/history/recording_caller.h"

#include <absl/strings/str_replace.h>
#include <absl/synchronization/blocking_counter.h>

#include <thread>

#include "tests/history/cells.h"

namespace inkwell::test {
namespace {

int64_t OnlyInteger(const v1::StatementResult& result) {
  EXPECT_EQ(result.rows_size(), 1);
  return result.rows().empty() ? -1 : result.rows(0).values(0).integer();
}

// Also checks that no counter of another request shows in the result.
int64_t ValueOf(const Step& step, const v1::StatementResult& result) {
  EXPECT_EQ(result.rows_changed(), step.addend == 0 ? 0U : 1U);
  EXPECT_FALSE(result.has_last_insert_rowid());
  return OnlyInteger(result);
}

v1::Statement ReadAllCells(int padding) {
  return Sql(absl::StrCat("SELECT (", kReadVersion, "), id, value, zeroblob(?1) FROM cell"),
             padding);
}

// `row` is one of ReadAllCells.
void NoteCell(const v1::Row& row, Operation& read) {
  read.version = row.values(0).integer();
  read.steps.push_back(
      {.cell = static_cast<int>(row.values(1).integer()), .returned = row.values(2).integer()});
}

bool WasCutShort(const absl::Status& status) {
  return absl::IsDeadlineExceeded(status) || absl::IsCancelled(status) ||
         kOutcomeUnknown.Is(status);
}

absl::StatusOr<const v1::ExecuteResponse&> Borrow(const Answer& answer) {
  if (!answer.ok()) return answer.status();
  return *answer;
}

}  // namespace

RecordingCaller::RecordingCaller(const Daemon& daemon, Client& pipelined, Recording& recording,
                                 uint32_t number)
    : pipelined_(pipelined),
      unary_({.address = daemon.address(), .timeout = absl::Minutes(2), .use_pipeline = false}),
      channel_(Connect(daemon)),
      outsider_(daemon.database()),
      recording_(recording),
      dice_(number) {}

void RecordingCaller::Act() {
  const int roll = dice_.Below(115);
  if (roll >= 100) return roll < 105 ? ReadInSession() : WriteInSession();
  if (roll < 30) return ExecuteMany();
  if (roll < 45) return ExecuteOne(pipelined_);
  if (roll < 65) return ExecuteOne(unary_);
  if (roll < 68) return CancelUnary();
  if (roll < 71) return CancelPipeline();
  if (roll < 77) return StreamRows();
  if (roll < 83) return ReadInTransaction();
  if (roll < 93) return WriteInTransaction();
  if (roll < 96) return WriteFromOutside();
  ReadFromOutside();
}

void RecordingCaller::ExecuteOne(Client& client) {
  const Plan plan = PlanAny();
  Settle(plan, Borrow(client.Execute(plan.request, plan.options)));
}

void RecordingCaller::ExecuteMany() {
  std::vector<Plan> plans(1 + dice_.Below(kMostOperationsPerAction));
  absl::BlockingCounter unanswered(static_cast<int>(plans.size()));
  std::optional<int64_t> last_write;
  for (Plan& plan : plans) {
    plan = PlanAny();
    if (operation(plan.id).fate != Fate::kRead) {
      operation(plan.id).sent_after = std::exchange(last_write, plan.id);
    }
    const auto settle = [&](const absl::StatusOr<const v1::ExecuteResponse&>& response) {
      Settle(plan, response);
      unanswered.DecrementCount();
    };
    pipelined_.Execute(plan.request, settle, plan.options);
  }
  unanswered.Wait();
}

// A read passes the time, so the cancellation finds the write queued, running or done.
void RecordingCaller::CancelUnary() {
  const Plan plan = PlanWrite();
  grpc::ClientContext context;
  grpc::Status status;
  v1::ExecuteResponse response;
  std::thread call([&] {
    status = v1::DatabaseService::Stub(channel_).Execute(&context, plan.request, &response);
  });
  const Plan read = PlanRead();
  Settle(read, Borrow(unary_.Execute(read.request)));
  context.TryCancel();
  call.join();
  if (status.ok()) return Settle(plan, response);
  EXPECT_EQ(status.error_code(), grpc::StatusCode::CANCELLED) << status.error_message();
  End(plan.id, kOutcomeUnknown(), /*may_be_cut_short=*/true);
}

// Sends writes and a read in one message, and cancels the stream at the first reply.
void RecordingCaller::CancelPipeline() {
  std::vector<Plan> plans = {PlanWrite(), PlanWrite(), PlanRead()};
  operation(plans[1].id).sent_after = plans[0].id;
  v1::PipelineRequest message;
  for (const Plan& plan : plans) {
    v1::Call& call = *message.add_calls() = ExecuteCall(plan.request);
    call.set_id(plan.id);
  }
  grpc::ClientContext context;
  v1::PipelineService::Stub stub(channel_);
  const auto stream = stub.Pipeline(&context);
  v1::PipelineResponse replies;
  EXPECT_TRUE(stream->Write(message) && stream->Read(&replies));
  context.TryCancel();
  (void)stream->Finish();
  for (const Plan& plan : plans) {
    const auto reply = std::ranges::find(replies.replies(), plan.id, &v1::Reply::id);
    if (reply == replies.replies().end()) {
      End(plan.id, kOutcomeUnknown(), /*may_be_cut_short=*/true);
    } else if (reply->has_error()) {
      Settle(plan, ToStatus(reply->error()));
    } else {
      Settle(plan, reply->execute());
    }
  }
}

// Padding spreads the rows over several messages, between which others write.
void RecordingCaller::StreamRows() {
  const int padding = dice_.OneIn(8) ? 400'000 : 0;
  const bool cancels = dice_.OneIn(4);
  const int64_t id = Begin(Fate::kRead);
  RowStream rows = unary_.Query(ReadAllCells(padding));
  for (const v1::Row& row : rows) {
    NoteCell(row, operation(id));
    if (cancels) rows.Cancel();
  }
  EXPECT_TRUE(!rows.status().ok() || operation(id).steps.size() == kCells);
  End(id, rows.status(), cancels);
}

void RecordingCaller::ReadInTransaction() {
  const int steps = 1 + dice_.Below(4);
  const int64_t id = Begin(Fate::kRead);
  Transaction transaction = unary_.BeginRead();
  const auto run = [&]() -> absl::Status {
    ABSL_RETURN_IF_ERROR(RunStep(transaction, id, AnyRead()));
    ABSL_ASSIGN_OR_RETURN(const auto version, transaction.Execute(Sql(kReadVersion)));
    operation(id).version = OnlyInteger(version);
    for (int i = 0; i < steps; ++i) ABSL_RETURN_IF_ERROR(RunStep(transaction, id, AnyRead()));
    return transaction.Commit();
  };
  End(id, run(), /*may_be_cut_short=*/false);
}

void RecordingCaller::WriteInTransaction() {
  TransactionOptions options;
  if (dice_.OneIn(8)) options.timeout = 4 * ShortTime();
  const int64_t id = Begin(Fate::kRefused);
  Transaction transaction = unary_.BeginWrite(options);
  End(id, RunWriteTransaction(transaction, id), options.timeout.has_value());
}

absl::Status RecordingCaller::RunWriteTransaction(Transaction& transaction, int64_t id) {
  ABSL_ASSIGN_OR_RETURN(const auto version, transaction.Execute(Sql(kAppendToLog, id)));
  operation(id).version = OnlyInteger(version);
  for (int steps = 1 + dice_.Below(3); steps > 0; --steps) {
    const Fault& fault = Faults()[dice_.Below(Faults().size())];
    if (fault.recoverable && dice_.OneIn(2)) {
      const absl::Status status = transaction.TryExecute(fault.statement).status();
      if (!transaction.is_open()) return status;
      EXPECT_EQ(ToError(status).reason(), fault.reason);
    }
    Step step = dice_.OneIn(3) ? AnyRead() : AnyUpdate();
    step.undone = dice_.OneIn(5);
    if (step.undone) {
      ABSL_RETURN_IF_ERROR(transaction.Savepoint("step"));
    }
    ABSL_RETURN_IF_ERROR(RunStep(transaction, id, step));
    if (step.undone) {
      ABSL_RETURN_IF_ERROR(transaction.RollbackTo("step"));
    }
  }
  return FinishWriteTransaction(transaction, id);
}

// Gives OK for each ending that went as planned.
absl::Status RecordingCaller::FinishWriteTransaction(Transaction& transaction, int64_t id) {
  const Fault& fault = Faults()[dice_.Below(Faults().size())];
  const int roll = dice_.Below(10);
  if (roll == 0) return absl::OkStatus();  // Abandoned.
  if (roll == 1) {
    transaction.Rollback();
    return absl::OkStatus();
  }
  if (roll <= 3) {
    const absl::Status status = transaction.Commit({fault.statement}).status();
    EXPECT_FALSE(status.ok()) << fault.statement.sql();
    return status.ok() || ToError(status).reason() == fault.reason ? absl::OkStatus() : status;
  }
  std::jthread canceller;
  if (roll == 4) canceller = std::jthread([&] { transaction.Cancel(); });
  absl::Status status = transaction.Commit();
  if (status.ok()) operation(id).fate = Fate::kCommitted;
  if (kOutcomeUnknown.Is(status)) operation(id).fate = Fate::kUnknown;
  return canceller.joinable() && WasCutShort(status) ? absl::OkStatus() : status;
}

absl::Status RecordingCaller::RunStep(Transaction& transaction, int64_t id, Step step) {
  ABSL_ASSIGN_OR_RETURN(const auto result, transaction.Execute(ToStatement(step)));
  step.returned = ValueOf(step, result);
  operation(id).steps.push_back(step);
  return absl::OkStatus();
}

// In a transaction, or as one statement that reads all.
void RecordingCaller::ReadInSession() {
  const int64_t id = Begin(Fate::kRead);
  SqlSession session = pipelined_.OpenSession();
  const auto run = [&]() -> absl::Status {
    if (dice_.OneIn(2)) {
      ABSL_ASSIGN_OR_RETURN(const auto all,
                            session.Execute(ReadAllCells(dice_.OneIn(4) ? 100'000 : 0)));
      for (const v1::Row& row : all.at(0).rows()) NoteCell(row, operation(id));
      return absl::OkStatus();
    }
    ABSL_ASSIGN_OR_RETURN(const auto version,
                          session.Execute(Sql(absl::StrCat("BEGIN READ;", kReadVersion))));
    operation(id).version = OnlyInteger(version.at(0));
    for (int i = 0; i < 3; ++i) ABSL_RETURN_IF_ERROR(RunStep(session, id, AnyRead(), {}));
    return session.Execute(Sql("COMMIT")).status();
  };
  End(id, run(), /*may_be_cut_short=*/false);
}

// Whatever became of the transaction, the caller goes on as if it were open. A statement that
// committed alone would change a cell without a version, and the check of the history finds that.
void RecordingCaller::WriteInSession() {
  CallOptions options;
  if (dice_.OneIn(6)) options.timeout = ShortTime();
  const bool cancels = dice_.OneIn(8);
  const int64_t id = Begin(Fate::kRefused);
  SqlSession session = pipelined_.OpenSession();
  absl::Status status;
  {
    std::jthread canceller;
    if (cancels) canceller = std::jthread([&] { session.Cancel(); });
    status = RunSessionTransaction(session, id, options);
  }
  if (session.state().transaction() == v1::SqlState::TRANSACTION_FAILED) {
    EXPECT_THAT(session.Execute(ToStatement(AnyUpdate())),
                Fails(Code::kAborted, "TRANSACTION_FAILED"));
  }
  // A cancel that comes too late for one statement ends the transaction before the next.
  if (cancels && ToError(status).reason() == "TRANSACTION_FAILED") status = kCancelled();
  End(id, status, cancels || options.timeout);
}

// Gives OK for each ending that went as planned.
absl::Status RecordingCaller::RunSessionTransaction(SqlSession& session, int64_t id,
                                                    CallOptions options) {
  ABSL_ASSIGN_OR_RETURN(const auto version,
                        session.Execute(Sql(absl::StrCat("BEGIN;", kAppendToLog), id), options));
  operation(id).version = OnlyInteger(version.at(0));
  for (int steps = 1 + dice_.Below(3); steps > 0; --steps) {
    const Fault& fault = Faults()[dice_.Below(Faults().size() - 1)];  // The last fails at COMMIT.
    if (dice_.OneIn(4)) {
      absl::Status status = session.Execute(fault.statement, options).status();
      if (ToError(status).reason() != fault.reason) return status;
      if (!fault.recoverable) return absl::OkStatus();
    }
    Step step = dice_.OneIn(3) ? AnyRead() : AnyUpdate();
    step.undone = dice_.OneIn(5);
    ABSL_RETURN_IF_ERROR(RunStep(session, id, step, options));
  }
  const int roll = dice_.Below(10);
  if (roll == 0) return absl::OkStatus();  // Abandoned.
  ABSL_RETURN_IF_ERROR(session.Execute(Sql(roll == 1 ? "ROLLBACK" : "COMMIT"), options).status());
  if (roll != 1) operation(id).fate = Fate::kCommitted;
  return absl::OkStatus();
}

absl::Status RecordingCaller::RunStep(SqlSession& session, int64_t id, Step step,
                                      CallOptions options) {
  std::vector<v1::Statement> statements = {ToStatement(step)};
  if (step.undone) statements = {Sql("SAVEPOINT s"), ToStatement(step), Sql("ROLLBACK TO s")};
  ABSL_ASSIGN_OR_RETURN(const auto results, session.Execute(statements, options));
  step.returned = ValueOf(step, results.at(0));
  operation(id).steps.push_back(step);
  return absl::OkStatus();
}

void RecordingCaller::WriteFromOutside() {
  Step step = AnyUpdate();
  const std::string update =
      absl::StrReplaceAll(ToStatement(step).sql(), {{"?1", absl::StrCat(step.cell)},
                                                    {"?2", absl::StrCat(step.source)},
                                                    {"?3", absl::StrCat(step.addend)}});
  const int64_t id = Begin(Fate::kRefused);
  // SQLite's own wait for the lock is not fair, so it may run out.
  if (outsider_.Run("BEGIN IMMEDIATE").ok()) {
    const Lines rows = outsider_.Rows(absl::StrCat(
        absl::StrReplaceAll(kAppendToLog, {{"?1", absl::StrCat(id)}}), ";", update, "; COMMIT"));
    ASSERT_EQ(rows.size(), 2);
    operation(id).version = std::stoll(rows[0]);
    step.returned = std::stoll(rows[1]);
    operation(id).steps = {step};
    operation(id).fate = Fate::kCommitted;
    ++recording_.outside_writes;
  }
  End(id, absl::OkStatus(), /*may_be_cut_short=*/false);
}

void RecordingCaller::ReadFromOutside() {
  const int64_t id = Begin(Fate::kRead);
  const Lines rows = outsider_.Rows(
      absl::StrCat("BEGIN;", kReadVersion, "; SELECT value FROM cell ORDER BY id; COMMIT"));
  ASSERT_EQ(rows.size(), 1 + kCells);
  operation(id).version = std::stoll(rows[0]);
  for (int cell = 0; cell < kCells; ++cell) {
    operation(id).steps.push_back({.cell = cell, .returned = std::stoll(rows[1 + cell])});
  }
  End(id, absl::OkStatus(), /*may_be_cut_short=*/false);
}

RecordingCaller::Plan RecordingCaller::PlanAny() {
  const int roll = dice_.Below(200);
  Plan plan = roll < 100 ? PlanWrite() : PlanRead();
  if (roll == 0) {
    *plan.request.add_statements() = EndlessWrite();
    plan.failure = kTimedOut.reason;
  } else if (roll < 16) {
    const Fault& fault = Faults()[dice_.Below(Faults().size())];
    *plan.request.add_statements() = fault.statement;
    plan.failure = fault.reason;
  } else if (roll >= 196) {
    *plan.request.add_statements() = SlowRead();
  }
  if (roll == 0 || dice_.OneIn(20)) plan.options.timeout = ShortTime();
  return plan;
}

RecordingCaller::Plan RecordingCaller::PlanRead() {
  const std::vector<Step> steps = {AnyRead(), AnyRead()};
  Plan plan{.id = Begin(Fate::kRead),
            .request = Request(Sql(kReadVersion), ToStatement(steps[0]), ToStatement(steps[1]))};
  plan.request.set_read_only(dice_.OneIn(2));
  operation(plan.id).steps = steps;
  return plan;
}

RecordingCaller::Plan RecordingCaller::PlanWrite() {
  const std::vector<Step> steps = {AnyUpdate(), dice_.OneIn(2) ? AnyUpdate() : AnyRead()};
  const int64_t id = Begin(Fate::kRefused);
  operation(id).steps = steps;
  return {id, Request(Sql(kAppendToLog, id), ToStatement(steps[0]), ToStatement(steps[1]))};
}

Step RecordingCaller::AnyRead() { return {.cell = dice_.Below(kCells)}; }

Step RecordingCaller::AnyUpdate() {
  return {dice_.Below(kCells), dice_.Below(kCells), 1 + dice_.Below(1'000'000)};
}

absl::Duration RecordingCaller::ShortTime() { return absl::Microseconds(500 + dice_.Below(8000)); }

int64_t RecordingCaller::Begin(Fate fate) {
  const int64_t id = recording_.next_id++;
  operation(id).fate = fate;
  operation(id).began = ++recording_.clock;
  return id;
}

void RecordingCaller::Settle(const Plan& plan,
                             const absl::StatusOr<const v1::ExecuteResponse&>& response) {
  const bool failed_as_planned =
      !response.ok() && ToError(response.status()).reason() == plan.failure;
  End(plan.id, failed_as_planned ? absl::OkStatus() : response.status(),
      plan.options.timeout.has_value());
  if (!response.ok()) return;
  EXPECT_EQ(plan.failure, "") << "operation " << plan.id << " succeeded";
  ASSERT_EQ(response->results_size(), plan.request.statements_size());
  Operation& done = operation(plan.id);
  if (done.fate != Fate::kRead) done.fate = Fate::kCommitted;
  done.version = OnlyInteger(response->results(0));
  int result = 0;
  for (Step& step : done.steps) step.returned = ValueOf(step, response->results(++result));
}

void RecordingCaller::End(int64_t id, const absl::Status& status, bool may_be_cut_short) {
  Operation& done = operation(id);
  done.ended = ++recording_.clock;
  if (status.ok()) return;
  ++recording_.cut_short;
  EXPECT_TRUE(may_be_cut_short && WasCutShort(status)) << "operation " << id << ": " << status;
  if (done.fate != Fate::kRead && kOutcomeUnknown.Is(status)) done.fate = Fate::kUnknown;
}

}  // namespace inkwell::test
