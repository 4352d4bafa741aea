#include "client/cli/shell/shell.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_format.h>
#include <absl/time/clock.h>

#include <iostream>

#include "client/cli/printing/error_metadata.h"
#include "client/cli/printing/table.h"
#include "client/cli/text/script_reader.h"

namespace inkwell::cli {

Shell::Shell(Session& session, Interrupts* interrupts)
    : session_(session), interrupts_(interrupts), sql_(session.OpenPatientSession()) {}

absl::Status Shell::Run(std::string_view text) {
  if (!IsUtf8(text) || text.contains('\0')) return kShellMistake("this is not UTF-8 text");
  const absl::Time start = absl::Now();
  const bool is_command = text.starts_with('.') || text.starts_with('\\');
  absl::Status status;
  if (interrupts_ == nullptr || open_scripts_ > 0) {
    status = is_command ? RunDotCommand(text) : RunSql(text);
  } else {
    const auto cancelling = interrupts_->Cancelling([this] { sql_.Cancel(); });
    std::optional<Paging> paging;
    if (!is_command) paging.emplace();
    status = is_command ? RunDotCommand(text) : RunSql(text);
    if (paging && paging->was_quit()) status = absl::OkStatus();
  }
  status.Update(FlushStdout());
  if (timing_ && !is_command) {
    std::cerr << absl::StrFormat("Time: %.3f ms\n",
                                 absl::ToDoubleMilliseconds(absl::Now() - start));
  }
  const bool lost = sql_.state().transaction() == v1::SqlState::TRANSACTION_FAILED;
  return lost && interrupts_ != nullptr && open_scripts_ == 0
             ? WithContext(status, "enter ROLLBACK to go on")
             : status;
}

absl::Status Shell::RunScript(TextInput& input) {
  constexpr int kDeepestScript = 16;
  if (open_scripts_ == kDeepestScript) return kShellMistake("scripts read each other too deeply");
  ++open_scripts_;
  const absl::Status status = ReadScript(input, [&](const ScriptReader::Item& item) {
    if (interrupts_ != nullptr && Interrupts::Take())
      return kCancelled("the script was interrupted");
    const absl::Status ran = Run(item.text);
    return has_quit_ ? kCancelled("it has quit") : ran;
  });
  --open_scripts_;
  return has_quit_ ? absl::OkStatus() : status;
}

absl::Status Shell::RunSql(std::string_view sql) {
  SqlResults results = sql_.Query(Sql(sql), session_.UnhurriedCall());
  return session_.output.Print(results);
}

absl::StatusOr<v1::StatementResult> Shell::Ask(std::string_view query, Arguments pattern) {
  ABSL_ASSIGN_OR_RETURN(auto results,
                        sql_.Execute(Sql(query, pattern.empty() ? "" : pattern[0]), session_.call));
  return std::move(results.at(0));
}

std::string CaretUnder(std::string_view sql, const absl::Status& failure) {
  constexpr size_t kShownBytes = 60;
  const std::optional<size_t> offset = NumberInMetadata(ToError(failure), "offset");
  if (!offset || *offset > sql.size() || sql.starts_with('.')) return "";
  std::string_view before = sql.substr(0, *offset);
  before.remove_prefix(before.rfind('\n') + 1);
  before.remove_prefix(before.size() - std::min(before.size(), kShownBytes));
  const std::string_view after =
      sql.substr(*offset, std::min(sql.find('\n', *offset) - *offset, kShownBytes));
  const std::string shown = Printable(before);
  return absl::StrCat("  ", shown, Printable(after), "\n  ", std::string(DisplayWidth(shown), ' '),
                      "^\n");
}

}  // namespace inkwell::cli
