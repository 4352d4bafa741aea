#include "storage/migrations/statement_kind.h"

#include <algorithm>
#include <initializer_list>

#include "base/text.h"
#include "storage/errors.h"
#include "storage/sqlite/control.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

using Codes = std::initializer_list<std::string_view>;

bool AcceptAny(SqlTokens& tokens, Codes codes) {
  return std::ranges::any_of(codes, [&](auto code) { return tokens.Accept(code); });
}

bool SelectsChanges(SqlTokens tokens) {
  if (!std::ranges::all_of(Codes{"SELECT", "changes", "(", ")"},
                           [&](auto code) { return tokens.Accept(code); })) {
    return false;
  }
  tokens.Accept(";");
  return tokens.NextCode().kind == SqlToken::kEnd;
}

}  // namespace

absl::StatusOr<StatementKind> KindOfStatement(std::string_view sql) {
  using enum StatementKind;
  SqlTokens tokens(sql, SqlTokens::Dialect::kAdapter);
  if (SelectsChanges(tokens)) return kSelectChanges;
  const Control control = Control::Parse(sql);
  if (control.kind == Control::Kind::kCreateSequenceTable) return kCreateSequenceTable;
  if (control.kind == Control::Kind::kBegin || control.kind == Control::Kind::kCommit) {
    if (!control.mistake.ok()) return kInvalidPlan(ToError(control.mistake).message());
    return control.kind == Control::Kind::kBegin ? kBegin : kCommit;
  }
  if (AcceptAny(tokens, {"CREATE", "ALTER", "DROP", "INSERT", "REPLACE", "UPDATE", "DELETE", "WITH",
                         "ANALYZE", "REINDEX"})) {
    return kChange;
  }
  if (tokens.Accept("PRAGMA")) return kPragma;
  const SqlToken verb = tokens.NextCode();
  if (verb.Is("ROLLBACK") || verb.Is("SAVEPOINT") || verb.Is("RELEASE")) {
    return kInvalidPlan("a migration applies whole or not at all, so it cannot hold ", verb.text);
  }
  if (verb.Is("VACUUM")) {
    return kInvalidPlan(
        "a migration runs in a transaction, and VACUUM cannot; run `inkwell vacuum` afterwards");
  }
  return kInvalidPlan(
      "a statement must change the schema or rows, or be a PRAGMA, BEGIN or COMMIT, not ",
      Excerpt(verb.text, 40));
}

}  // namespace inkwell::storage
