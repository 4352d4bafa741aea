// The part of Connection that holds a user's statement to the rules for exact values.
#include <absl/cleanup/cleanup.h>
#include <absl/strings/match.h>
#include <sqlite3.h>

#include "storage/sqlite/by_value.h"
#include "storage/sqlite/connection.h"
#include "storage/sqlite/quoted_strings.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

using Handle = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

std::string_view TextAt(const Handle& row, int index) {
  return absl::NullSafeStringView(
      reinterpret_cast<const char*>(sqlite3_column_text(row.get(), index)));
}

// The statement's own program comes first, and those of its triggers follow.
absl::StatusOr<std::vector<exactness::Bytecode>> BytecodeOf(Connection& connection,
                                                            const char* sql) {
  sqlite3_stmt* compiled = nullptr;
  int code = sqlite3_prepare_v2(connection.handle(), sql, -1, &compiled, nullptr);
  const Handle row(compiled, sqlite3_finalize);
  if (code == SQLITE_OK) code = sqlite3_stmt_explain(compiled, 1);
  if (code != SQLITE_OK) return connection.Failure(code);
  std::vector<exactness::Bytecode> programs;
  std::vector<exactness::Instruction> instructions;
  while ((code = sqlite3_step(compiled)) == SQLITE_ROW) {
    const auto number = [&](int index) { return sqlite3_column_int(compiled, index); };
    if (number(0) == 0 && !instructions.empty())
      programs.emplace_back(std::exchange(instructions, {}));
    instructions.push_back(exactness::Instruction::Of(TextAt(row, 1), number(2), number(3),
                                                      number(4), TextAt(row, 5), number(6),
                                                      TextAt(row, 7)));
  }
  if (code != SQLITE_DONE) return connection.Failure(code);
  programs.emplace_back(std::move(instructions));
  return programs;
}

absl::StatusOr<exactness::Tables> TablesOf(Connection& connection, ExactSchema& schema,
                                           std::span<const exactness::Bytecode> programs) {
  exactness::Tables tables;
  for (const exactness::Bytecode& program : programs) {
    if (const std::string_view trigger = program[0].trigger(); !trigger.empty()) {
      ABSL_ASSIGN_OR_RETURN(auto table, schema.TableOfTrigger(connection, trigger));
      if (table) tables.by_trigger[trigger] = std::move(table);
    }
    for (int address = 0; address < program.size(); ++address) {
      const exactness::Instruction& at = program[address];
      if (at.op != exactness::Op::kOpenStored || at.root_page() <= 1) continue;
      ABSL_ASSIGN_OR_RETURN(auto btree, schema.BtreeAt(connection, at.root_page()));
      if (btree) tables.by_root_page[at.root_page()] = std::move(btree);
    }
  }
  return tables;
}

}  // namespace

// Reading the schema is bounded work that is done once, so nothing interrupts it.
absl::Status Connection::Aside(absl::FunctionRef<absl::Status()> work) {
  const absl::Cleanup restore = [this, supervision = std::exchange(supervision_, nullptr),
                                 trust = std::exchange(authorizer_.trust, Trust::kInternal),
                                 updates = authorizer_.updates, met = met_quoted_string] {
    supervision_ = supervision;
    authorizer_.trust = trust;
    authorizer_.updates = updates;
    met_quoted_string = met;
  };
  return work();
}

absl::StatusOr<exactness::Verdict> Connection::Judge(sqlite3_stmt* statement) {
  std::vector<exactness::Bytecode> programs;
  exactness::Tables tables;
  ABSL_RETURN_IF_ERROR(Aside([&]() -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(programs, BytecodeOf(*this, sqlite3_sql(statement)));
    ABSL_ASSIGN_OR_RETURN(tables, TablesOf(*this, exact_schema_, programs));
    return absl::OkStatus();
  }));
  return exactness::Verdict::Of(programs, std::move(tables),
                                sqlite3_bind_parameter_count(statement),
                                [this] { return CheckSupervision(); });
}

absl::Status Connection::JudgeIfExact(Program& program, const Authorizer::Uses& uses) {
  if (sqlite3_stmt_isexplain(program.handle) != 0) return absl::OkStatus();
  // Of all DDL, only that which fills a table or an index computes values.
  if (program.traits.changes_schema && !SqlTokens(program.sql).Accept("CREATE")) {
    return absl::OkStatus();
  }
  bool exact = uses.exact_function;
  for (const std::string& table : uses.tables) {
    if (exact || absl::StartsWithIgnoreCase(table, "sqlite_")) continue;
    ABSL_RETURN_IF_ERROR(Aside([&]() -> absl::Status {
      ABSL_ASSIGN_OR_RETURN(exact, exact_schema_.HasExactSql(*this, table));
      return absl::OkStatus();
    }));
  }
  if (!exact) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(exactness::Verdict verdict, Judge(program.handle));
  // What DDL keeps of its text must stay as it was written.
  if (!verdict.fault.ok() && verdict.only_compares_wrongly && !program.traits.changes_schema) {
    ABSL_RETURN_IF_ERROR(CompareResultsByValue(program, verdict));
  }
  ABSL_RETURN_IF_ERROR(verdict.fault);
  program.verdict = std::make_unique<const exactness::Verdict>(std::move(verdict));
  return absl::OkStatus();
}

// Leaves both as they are if the other text does not compile.
absl::Status Connection::CompareResultsByValue(Program& program, exactness::Verdict& verdict) {
  const std::string sql = WithResultsByValue(program.sql);
  if (sql == program.sql) return absl::OkStatus();
  sqlite3_stmt* compiled = nullptr;
  int code = SQLITE_OK;
  ABSL_RETURN_IF_ERROR(Aside([&] {
    code = sqlite3_prepare_v3(handle(), sql.c_str(), -1, SQLITE_PREPARE_PERSISTENT, &compiled,
                              nullptr);
    return code == SQLITE_OK || code == SQLITE_ERROR ? absl::OkStatus() : Failure(code);
  }));
  if (code != SQLITE_OK) return absl::OkStatus();
  sqlite3_finalize(std::exchange(program.handle, compiled));
  program.rewritten = true;
  std::vector<ExactKind> results = std::move(verdict.results);  // The casts would hide them.
  ABSL_ASSIGN_OR_RETURN(verdict, Judge(program.handle));
  verdict.results = std::move(results);
  return absl::OkStatus();
}

}  // namespace inkwell::storage
