#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/cli/command.h"
#include "client/cli/shell/interrupts.h"
#include "client/cli/text/text_input.h"

namespace inkwell::cli {

inline constexpr ErrorKind kShellMistake{absl::StatusCode::kInvalidArgument, "INVALID_COMMAND"};

// Runs what a person or a script gives the shell: SQL, in one SQL session, and dot commands.
class Shell {
 public:
  // `interrupts` is null for a script, which Ctrl-C simply ends.
  Shell(Session& session, Interrupts* interrupts);

  absl::Status Run(std::string_view text);
  // Up to the first failure, or .quit.
  absl::Status RunScript(TextInput& input);

  // What the word that ends `line` could become.
  std::vector<std::string> Complete(std::string_view line, std::string_view word);

  bool in_transaction() const { return sql_.in_transaction(); }
  bool has_quit() const { return has_quit_; }

 private:
  using Arguments = std::span<const std::string>;
  struct DotCommand;
  static std::span<const DotCommand> DotCommands();

  absl::Status RunSql(std::string_view sql);
  absl::StatusOr<v1::StatementResult> Ask(std::string_view query, Arguments pattern);

  // These are in dot_commands.cc.
  absl::Status RunDotCommand(std::string_view text);
  absl::Status Describe(Arguments arguments);
  absl::Status DumpAll(Arguments arguments);
  absl::Status Help(Arguments arguments);
  absl::Status ImportFile(Arguments arguments);
  absl::Status ListIndexes(Arguments arguments);
  absl::Status ListTables(Arguments arguments);
  absl::Status PrintSchema(Arguments arguments);
  absl::Status Quit(Arguments arguments);
  absl::Status ReadFile(Arguments arguments);
  absl::Status SetMode(Arguments arguments);
  absl::Status SetOutput(Arguments arguments);
  absl::Status SetTimer(Arguments arguments);

  Session& session_;
  Interrupts* const interrupts_;
  SqlSession sql_;
  int open_scripts_ = 0;
  bool timing_ = false;
  bool has_quit_ = false;
};

// The line of `sql` that the failure points at, with a caret under the place. Empty if it has none.
std::string CaretUnder(std::string_view sql, const absl::Status& failure);

}  // namespace inkwell::cli
