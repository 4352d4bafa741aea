#pragma once

#include <optional>
#include <string_view>

#include "client/cli/command.h"
#include "client/cli/interrupts.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::cli {

// Runs what a person or a script gives the shell: SQL, transaction control and dot commands.
class Shell {
 public:
  // `interrupts` is null for a script, which Ctrl-C simply ends.
  Shell(Session& session, Interrupts* interrupts) : session_(session), interrupts_(interrupts) {}

  absl::Status Run(std::string_view text);

  bool in_transaction() const { return transaction_.has_value(); }
  bool has_quit() const { return has_quit_; }

 private:
  absl::Status RunDotCommand(std::string_view text);
  absl::StatusOr<v1::StatementResult> ReadSchema(std::string_view columns, std::string_view tail,
                                                 std::string_view pattern);
  absl::Status PrintSchema(std::string_view pattern);
  absl::Status RunStatement(std::string_view sql);
  absl::Status Begin(storage::SqlTokens& rest);
  absl::Status Control(const storage::SqlToken& verb, storage::SqlTokens& rest);
  absl::Status RunSql(const v1::Statement& statement, bool may_be_read);
  absl::StatusOr<v1::StatementResult> Execute(const v1::Statement& statement);
  absl::StatusOr<v1::TransactResponse> Send(Transaction& transaction, v1::TransactRequest request);

  Session& session_;
  Interrupts* const interrupts_;
  std::optional<Transaction> transaction_;
  bool timing_ = false;
  bool has_quit_ = false;
};

}  // namespace inkwell::cli
