#include "client/cli/shell.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>
#include <absl/time/clock.h>

#include <iostream>

namespace inkwell::cli {
namespace {

using storage::SqlToken;
using storage::SqlTokens;

constexpr ErrorKind kShellMistake{absl::StatusCode::kInvalidArgument, "INVALID_COMMAND"};

// A person thinks between statements. The daemon grants this only while no writer waits.
constexpr absl::Duration kThinkingTime = absl::Minutes(5);

constexpr char kShellHelp[] = R"(.tables [PATTERN]   list tables and views; PATTERN is as for LIKE
.schema [PATTERN]   print their definitions, with indexes and triggers
.timer on|off       print how long each statement takes
.quit               leave, as Ctrl-D does
End a statement with ";". BEGIN [READ], COMMIT, ROLLBACK and savepoints work. Ctrl-C cancels.
)";

// Without a pattern, the objects of SQLite, Inkwell and the .NET adapter are left out.
constexpr char kShownObjects[] = R"( FROM sqlite_schema WHERE sql NOT NULL AND CASE ?1
    WHEN '' THEN NOT (tbl_name GLOB 'sqlite_*' OR tbl_name GLOB '__inkwell_*' OR tbl_name GLOB '__cohesive_*')
    ELSE tbl_name LIKE ?1 OR name LIKE ?1 END )";

absl::Status ExpectEnd(SqlTokens& rest) {
  rest.Accept(";");
  const SqlToken extra = rest.NextCode();
  if (extra.kind == SqlToken::kEnd) return absl::OkStatus();
  return kShellMistake("unexpected ", Excerpt(extra.text));
}

// In SQL, the case of a savepoint's name does not count.
absl::Status TakeSavepointName(SqlTokens& rest, std::string& name) {
  const SqlToken token = rest.NextCode();
  if (token.kind == SqlToken::kEnd || token.kind == SqlToken::kSymbol) {
    return kShellMistake("a savepoint needs a name");
  }
  name = absl::AsciiStrToLower(token.Unquoted());
  return absl::OkStatus();
}

}  // namespace

absl::Status Shell::Run(std::string_view text) {
  if (!IsUtf8(text) || text.contains('\0')) return kShellMistake("this is not UTF-8 text");
  const absl::Time start = absl::Now();
  const bool is_dot_command = text.starts_with('.');
  absl::Status status = is_dot_command ? RunDotCommand(text) : RunStatement(text);
  status.Update(FlushStdout());
  if (timing_ && !is_dot_command) {
    std::cerr << absl::StrFormat("Time: %.3f ms\n",
                                 absl::ToDoubleMilliseconds(absl::Now() - start));
  }
  if (!transaction_ || transaction_->is_open()) return status;
  // It stays until ROLLBACK, or the statements that were meant for it would each commit alone.
  return WithContext(status, interrupts_ == nullptr
                                 ? "the transaction has ended"
                                 : "the transaction has ended; enter ROLLBACK to go on");
}

absl::Status Shell::RunDotCommand(std::string_view text) {
  const std::vector<std::string_view> words =
      absl::StrSplit(absl::StripSuffix(text, ";"), absl::ByAsciiWhitespace(), absl::SkipEmpty());
  if (words.size() > 2) return kShellMistake(words[0], " takes at most one argument");
  const std::string command = absl::AsciiStrToLower(words[0]);
  const std::string argument = words.size() > 1 ? absl::AsciiStrToLower(words[1]) : "";
  if (command == ".help") return WriteStdout(kShellHelp);
  if (command == ".schema") return PrintSchema(argument);
  if (command == ".tables") {
    ABSL_ASSIGN_OR_RETURN(
        const v1::StatementResult tables,
        ReadSchema("name, type", "AND type IN ('table', 'view') ORDER BY name", argument));
    return session_.output.Print(tables);
  }
  if (command == ".timer" && (argument == "on" || argument == "off")) {
    timing_ = argument == "on";
  } else if (command == ".quit" || command == ".exit") {
    has_quit_ = true;
  } else {
    return kShellMistake("there is no command ", Excerpt(text), "; see .help");
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::StatementResult> Shell::ReadSchema(std::string_view columns,
                                                      std::string_view tail,
                                                      std::string_view pattern) {
  const v1::Statement statement =
      Sql(absl::StrCat("SELECT ", columns, kShownObjects, tail), pattern);
  return transaction_ ? Execute(statement) : session_.client.Execute(statement, session_.call);
}

absl::Status Shell::PrintSchema(std::string_view pattern) {
  ABSL_ASSIGN_OR_RETURN(const v1::StatementResult objects,
                        ReadSchema("sql || ';' AS sql", "ORDER BY rowid", pattern));
  if (session_.output.format() == Format::kJson) return session_.output.Print(objects);
  for (const v1::Row& row : objects.rows()) {
    const v1::Value& sql = row.values(0);
    for (const std::string_view line :
         absl::StrSplit(sql.has_text() ? sql.text() : sql.malformed_text(), '\n')) {
      ABSL_RETURN_IF_ERROR(WriteStdout(Printable(line) + "\n"));
    }
  }
  return absl::OkStatus();
}

absl::Status Shell::RunStatement(std::string_view sql) {
  SqlTokens rest(sql);
  const SqlToken verb = rest.NextCode();
  const auto is_one_of = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return verb.Is(word); });
  };
  if (verb.Is(";")) return absl::OkStatus();
  if (transaction_ && !transaction_->is_open() && !verb.Is("ROLLBACK")) {
    return kShellMistake("this statement was not run");
  }
  if (verb.Is("BEGIN")) return Begin(rest);
  if (is_one_of({"COMMIT", "END", "ROLLBACK", "SAVEPOINT", "RELEASE"})) return Control(verb, rest);
  return RunSql(Sql(sql), is_one_of({"SELECT", "WITH", "VALUES", "PRAGMA", "EXPLAIN"}));
}

absl::Status Shell::Begin(SqlTokens& rest) {
  (void)(rest.Accept("DEFERRED") || rest.Accept("IMMEDIATE") || rest.Accept("EXCLUSIVE"));
  rest.Accept("TRANSACTION");
  const bool read = rest.Accept("READ");
  if (read) rest.Accept("ONLY");
  ABSL_RETURN_IF_ERROR(ExpectEnd(rest));
  if (transaction_) return kShellMistake("a transaction is open already; use SAVEPOINT to nest");
  const TransactionOptions options{.timeout = session_.call.timeout, .idle_timeout = kThinkingTime};
  transaction_ = read ? session_.client.BeginRead(options) : session_.client.BeginWrite(options);
  return Send(*transaction_, {}).status();
}

absl::Status Shell::Control(const SqlToken& verb, SqlTokens& rest) {
  v1::TransactRequest request;
  rest.Accept("TRANSACTION");
  if (verb.Is("SAVEPOINT")) {
    ABSL_RETURN_IF_ERROR(TakeSavepointName(rest, *request.mutable_savepoint()));
  } else if (verb.Is("RELEASE") || (verb.Is("ROLLBACK") && rest.Accept("TO"))) {
    rest.Accept("SAVEPOINT");
    ABSL_RETURN_IF_ERROR(TakeSavepointName(
        rest, verb.Is("RELEASE") ? *request.mutable_release() : *request.mutable_rollback_to()));
  } else {
    request.set_finish(verb.Is("ROLLBACK") ? v1::TransactRequest::FINISH_ROLLBACK
                                           : v1::TransactRequest::FINISH_COMMIT);
  }
  ABSL_RETURN_IF_ERROR(ExpectEnd(rest));
  if (!transaction_) return kShellMistake("no transaction is open");
  const v1::TransactRequest::Finish finish = request.finish();
  request.set_recoverable(finish == v1::TransactRequest::FINISH_UNSPECIFIED);
  absl::Status status = Send(*transaction_, std::move(request)).status();
  if (finish == v1::TransactRequest::FINISH_UNSPECIFIED) return status;
  if (finish == v1::TransactRequest::FINISH_ROLLBACK)
    status = absl::OkStatus();  // Failing does it too.
  if (status.ok() || kOutcomeUnknown.Is(status)) transaction_.reset();
  return status;
}

absl::Status Shell::RunSql(const v1::Statement& statement, bool may_be_read) {
  if (may_be_read && !transaction_) {
    ABSL_ASSIGN_OR_RETURN(const auto description,
                          session_.client.Describe(statement, session_.call));
    if (description.read_only()) {
      RowStream rows = session_.client.Query(statement, session_.call);
      if (interrupts_ == nullptr) return session_.output.Print(rows);
      const auto cancelling = interrupts_->Cancelling([&] { rows.Cancel(); });
      return session_.output.Print(rows);
    }
  }
  ABSL_ASSIGN_OR_RETURN(const v1::StatementResult result, Execute(statement));
  return session_.output.Print(result);
}

absl::StatusOr<v1::StatementResult> Shell::Execute(const v1::Statement& statement) {
  if (!transaction_ && interrupts_ == nullptr) {
    return session_.client.Execute(statement, session_.call);
  }
  v1::TransactRequest request;
  *request.add_statements() = statement;
  request.set_recoverable(in_transaction());
  // Unlike an Execute, a transaction can be cancelled, and is then certain to leave nothing.
  std::optional<Transaction> alone;
  if (!transaction_) alone = session_.client.BeginWrite({.timeout = session_.call.timeout});
  ABSL_ASSIGN_OR_RETURN(auto response, Send(alone ? *alone : *transaction_, std::move(request)));
  if (alone) {
    ABSL_RETURN_IF_ERROR(alone->Commit());
  }
  return std::move(*response.mutable_results(0));
}

absl::StatusOr<v1::TransactResponse> Shell::Send(Transaction& transaction,
                                                 v1::TransactRequest request) {
  const auto send = [&]() -> absl::StatusOr<v1::TransactResponse> {
    ABSL_ASSIGN_OR_RETURN(v1::TransactResponse response, transaction.Send(std::move(request)));
    if (response.has_error()) return ToStatus(response.error());
    return response;
  };
  if (interrupts_ == nullptr) return send();
  const auto cancelling = interrupts_->Cancelling([&] { transaction.Cancel(); });
  return send();
}

}  // namespace inkwell::cli
