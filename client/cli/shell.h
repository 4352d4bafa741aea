#pragma once

#include <optional>
#include <string_view>

#include "client/cli/command.h"
#include "client/cli/interrupts.h"

namespace inkwell::cli {

// Runs what a person or a script gives the shell: SQL, in one SQL session, and dot commands.
class Shell {
 public:
  // `interrupts` is null for a script, which Ctrl-C simply ends.
  Shell(Session& session, Interrupts* interrupts);

  absl::Status Run(std::string_view text);

  bool in_transaction() const { return sql_.in_transaction(); }
  bool has_quit() const { return has_quit_; }

 private:
  absl::Status RunDotCommand(std::string_view text);
  absl::StatusOr<v1::StatementResult> ReadSchema(std::string_view columns, std::string_view tail,
                                                 std::string_view pattern);
  absl::Status PrintSchema(std::string_view pattern);
  absl::Status RunSql(std::string_view sql);

  Session& session_;
  Interrupts* const interrupts_;
  SqlSession sql_;
  bool has_met_daemon_ = false;
  bool timing_ = false;
  bool has_quit_ = false;
};

}  // namespace inkwell::cli
