// inkwell shell: reads from a terminal with line editing, or else runs standard input as a script.
#include <editline/readline.h>
#include <sys/stat.h>
#include <unistd.h>

#include <iostream>
#include <memory>

#include "client/cli/shell/shell.h"
#include "client/cli/text/script_reader.h"
#include "storage/errors.h"

namespace inkwell::cli {
namespace {

constexpr int kHistoryLength = 1000;

absl::Status RolledBackAtEnd(const Shell& shell) {
  if (!shell.in_transaction()) return absl::OkStatus();
  return storage::kNotCommitted("the input ended in a transaction, which was rolled back");
}

absl::Status RunScript(Session& session) {
  Shell shell(session, nullptr);
  ABSL_ASSIGN_OR_RETURN(TextInput input, TextInput::Open("-", ""));
  ABSL_RETURN_IF_ERROR(shell.RunScript(input));
  return RolledBackAtEnd(shell);
}

// The line editor's callbacks take no context.
void CompleteWith(Shell& shell) {
  static Shell* completing = nullptr;
  static std::vector<std::string> matches;
  static char word_ends[] = " \t\n\"'`.,;()=<>+-*/|";
  completing = &shell;
  rl_basic_word_break_characters = word_ends;
  rl_attempted_completion_function = [](const char* word, int, int end) -> char** {
    const std::string_view line(rl_line_buffer, end);
    rl_attempted_completion_over = 1;
    matches = completing->Complete(line, word);
    return rl_completion_matches(word, [](const char*, int index) {
      return std::cmp_less(index, matches.size()) ? strdup(matches[index].c_str()) : nullptr;
    });
  };
}

absl::Status RunOnTerminal(Session& session, const std::string& history) {
  umask(S_IRWXG | S_IRWXO);  // The history may hold data.
  rl_catch_signals = 0;
  using_history();
  stifle_history(kHistoryLength);
  if (!history.empty()) read_history(history.c_str());
  Interrupts interrupts;
  Shell shell(session, &interrupts);
  CompleteWith(shell);
  ScriptReader reader;
  std::cerr << "Enter .help for help.\n";
  while (!shell.has_quit()) {
    Interrupts::Take();
    const char* prompt = reader.has_unfinished()  ? "    ...> "
                         : shell.in_transaction() ? "inkwell* "
                                                  : "inkwell> ";
    const std::unique_ptr<char, decltype(&std::free)> line(readline(prompt), std::free);
    if (!line) {
      std::cerr << '\n';
      if (!Interrupts::Take()) break;
      reader.TakeUnfinished();
      continue;
    }
    for (const ScriptReader::Item& item : reader.Add(line.get())) {
      add_history(item.text.c_str());
      if (!history.empty()) write_history(history.c_str());
      const absl::Status status = shell.Run(item.text);
      if (status.ok()) continue;
      std::clearerr(stdout);  // Ctrl-C may have cut a write short.
      std::cerr << "error: " << Printable(status.message()) << '\n'
                << CaretUnder(item.text, status);
      reader.TakeUnfinished();
      break;
    }
  }
  return RolledBackAtEnd(shell);
}

}  // namespace

void AddShellCommand(Commands& commands, CLI::App& app) {
  const char* home = std::getenv("HOME");
  const auto history =
      std::make_shared<std::string>(home != nullptr ? absl::StrCat(home, "/.inkwell_history") : "");
  commands
      .Add(app, "shell", "Run SQL interactively, or a script from standard input",
           [history](Session& session) {
             return isatty(STDIN_FILENO) != 0 ? RunOnTerminal(session, *history)
                                              : RunScript(session);
           })
      .add_option("--history", *history, "Instead of ~/.inkwell_history; empty keeps none")
      ->type_name("PATH");
}

}  // namespace inkwell::cli
