// The inkwell command, from its launch to its exit: printing rows, and running a piped script.
#include <algorithm>

#include "tests/bench/run_program.h"
#include "tests/bench/sweeps/sweep.h"

namespace inkwell::bench {
namespace {

absl::Status PrintRows(Sweep& sweep, const std::string& format, int64_t rows) {
  return sweep.Once({"print as " + format, rows, "row", rows}, [&]() -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(
        const std::string out,
        RunProgram({sweep.plan().command, "sql", "--address", sweep.inkwell().options().address,
                    "--format", format, absl::StrCat("SELECT * FROM printed LIMIT ", rows)}));
    return ExpectEqual("the number of printed labels", std::ranges::count(out, '@'), rows);
  });
}

absl::Status PipeScript(Sweep& sweep, int64_t statements, bool one_transaction) {
  ABSL_RETURN_IF_ERROR(sweep.inkwell().CreateTable("scripted", "label TEXT"));
  std::string script;
  for (int64_t id = 0; id < statements; ++id)
    absl::StrAppend(&script, "INSERT INTO scripted VALUES (", id, ", 'a label');\n");
  if (one_transaction) script = absl::StrCat("BEGIN;\n", script, "COMMIT;\n");
  ABSL_RETURN_IF_ERROR(sweep.Once(
      {one_transaction ? "script, one transaction" : "script, a commit each", statements,
       "statement", statements},
      [&] {
        return RunProgram(
                   {sweep.plan().command, "shell", "--address", sweep.inkwell().options().address},
                   script)
            .status();
      }));
  ABSL_RETURN_IF_ERROR(sweep.inkwell().ExpectIds("scripted", statements));
  return sweep.inkwell().Run("DROP TABLE scripted");
}

}  // namespace

absl::Status SweepCommand(Sweep& sweep) {
  constexpr int64_t kPrintedRows = 200'000;
  ABSL_RETURN_IF_ERROR(sweep.inkwell().CreateTable("printed", "amount REAL, label TEXT"));
  ABSL_RETURN_IF_ERROR(sweep.inkwell().Fill("printed", kPrintedRows, "n / 8.0, 'label @ ' || n"));
  for (const char* format : {"table", "json"}) {
    for (const int64_t rows : {int64_t{1}, kPrintedRows / 10, kPrintedRows})
      ABSL_RETURN_IF_ERROR(PrintRows(sweep, format, rows));
  }
  for (const bool one_transaction : {false, true}) {
    for (const int64_t statements : {1'000, 10'000})
      ABSL_RETURN_IF_ERROR(PipeScript(sweep, statements, one_transaction));
  }
  return absl::OkStatus();
}

}  // namespace inkwell::bench
