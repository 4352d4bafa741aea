#include "storage/migrations/statement_kind.h"

#include <algorithm>
#include <initializer_list>

#include "base/text.h"
#include "storage/errors.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

using Codes = std::initializer_list<std::string_view>;

bool AcceptAny(SqlTokens& tokens, Codes codes) {
  return std::ranges::any_of(codes, [&](auto code) { return tokens.Accept(code); });
}

bool IsAtEnd(SqlTokens tokens) {
  tokens.Accept(";");
  return tokens.NextCode().kind == SqlToken::kEnd;
}

bool IsExactly(SqlTokens tokens, Codes codes) {
  return std::ranges::all_of(codes, [&](auto code) { return tokens.Accept(code); }) &&
         IsAtEnd(tokens);
}

// These never reach SQLite, so nothing else would notice a statement that has run into one.
absl::StatusOr<StatementKind> EndOfControl(SqlTokens tokens, StatementKind kind) {
  if (tokens.Accept("TRANSACTION")) {
    if (SqlTokens ahead = tokens; ahead.NextCode().kind == SqlToken::kWord && IsAtEnd(ahead)) {
      return kind;  // It has a name.
    }
  }
  if (IsAtEnd(tokens)) return kind;
  return kInvalidPlan(kind == StatementKind::kBegin ? "BEGIN" : "COMMIT", " must end before ",
                      Excerpt(tokens.NextCode().text, 40));
}

}  // namespace

absl::StatusOr<StatementKind> KindOfStatement(std::string_view sql) {
  using enum StatementKind;
  SqlTokens tokens(sql, SqlTokens::Dialect::kAdapter);
  if (IsExactly(tokens, {"SELECT", "changes", "(", ")"})) return kSelectChanges;
  if (IsExactly(tokens, {"CREATE", "TABLE", "IF", "NOT", "EXISTS", "sqlite_sequence", "(", "name",
                         ",", "seq", ")"})) {
    return kCreateSequenceTable;
  }
  if (AcceptAny(tokens, {"CREATE", "ALTER", "DROP", "INSERT", "REPLACE", "UPDATE", "DELETE", "WITH",
                         "ANALYZE", "REINDEX"})) {
    return kChange;
  }
  if (tokens.Accept("PRAGMA")) return kPragma;
  if (tokens.Accept("BEGIN")) {
    AcceptAny(tokens, {"DEFERRED", "IMMEDIATE", "EXCLUSIVE"});
    return EndOfControl(tokens, kBegin);
  }
  if (AcceptAny(tokens, {"COMMIT", "END"})) return EndOfControl(tokens, kCommit);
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
