#include "storage/sqlite/ddl_references.h"

#include <absl/strings/match.h>
#include <sqlite3.h>

#include <algorithm>
#include <span>

#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

bool IsAmong(const SqlToken& token, std::span<const std::string_view> codes) {
  return std::ranges::any_of(codes, [&](std::string_view code) { return token.Is(code); });
}

// Whether a name and a parenthesis after this token are an expression, rather than a table with its
// columns or a type with its size.
bool MayPrecedeCall(const SqlToken& token) {
  constexpr std::string_view kBeforeTable[] = {".",          "EXISTS", "INTO",  "JOIN",
                                               "REFERENCES", "TABLE",  "USING", "VIEW"};
  if (IsAmong(token, kBeforeTable)) return false;
  if (token.kind != SqlToken::kWord) return token.kind == SqlToken::kSymbol;
  return sqlite3_keyword_check(token.text.data(), static_cast<int>(token.text.size())) != 0;
}

// Whether the tokens after a name go on as in WITH name(a, b) AS (...).
bool DeclaresCommonTable(SqlTokens tokens) {
  if (tokens.Accept("(")) {
    do {
      tokens.NextCode();
    } while (tokens.Accept(","));
    if (!tokens.Accept(")")) return false;
  }
  if (!tokens.Accept("AS")) return false;
  tokens.Accept("NOT");
  tokens.Accept("MATERIALIZED");
  return tokens.Accept("(");
}

// Keywords that can be neither a name nor the start or the end of an operand.
constexpr std::string_view kBetweenOperands[] = {
    "ADD",    "ALL",      "ALTER", "AND",  "AS",   "BETWEEN", "COLLATE", "CONSTRAINT",
    "CREATE", "DISTINCT", "DROP",  "ELSE", "FROM", "GROUP",   "HAVING",  "IN",
    "INDEX",  "INTO",     "IS",    "JOIN", "ON",   "OR",      "ORDER",   "REFERENCES",
    "SELECT", "SET",      "TABLE", "THEN", "TO",   "UPDATE",  "WHEN",    "WHERE"};

bool EndsOperand(const SqlToken& before, const SqlToken& token) {
  // These are names too, except after a keyword of their own.
  constexpr std::string_view kBeforeBy[] = {"GROUP", "ORDER", "PARTITION"};
  constexpr std::string_view kBeforeColumn[] = {"ADD", "ALTER", "DROP", "RENAME"};
  if (token.Is("BY")) return !IsAmong(before, kBeforeBy);
  if (token.Is("COLUMN")) return !IsAmong(before, kBeforeColumn);
  if (token.Is("TRIGGER")) return !before.Is("CREATE");
  if (token.kind == SqlToken::kSymbol) return token.Is(")");
  return !token.Is("CASE") && !token.Is("EXISTS") && !IsAmong(token, kBetweenOperands);
}

bool StartsOperand(const SqlToken& token) {
  constexpr std::string_view kSymbols[] = {"(", "+", "-", ".", "~"};
  if (token.kind == SqlToken::kSymbol) return IsAmong(token, kSymbols);
  return token.kind != SqlToken::kEnd && !IsAmong(token, kBetweenOperands);
}

// Skips to the first of `a` and `b`, and gives the token before it.
SqlToken TakeUntil(SqlTokens& tokens, std::string_view a, std::string_view b = {}) {
  SqlToken last;
  for (SqlTokens ahead = tokens;; tokens = ahead) {
    const SqlToken token = ahead.NextCode();
    if (token.kind == SqlToken::kEnd || token.Is(a) || token.Is(b)) return last;
    last = token;
  }
}

}  // namespace

DdlReferences DdlReferences::Of(std::string_view sql) {
  DdlReferences references;
  SqlTokens tokens(sql);
  while (tokens.Accept(";")) {
  }
  if (tokens.Accept("CREATE")) {
    if (tokens.Accept("TABLE")) {
      TakeUntil(tokens, "(", "AS");
      if (tokens.Accept("AS")) return references;  // Only its columns' names and types are kept.
    } else if (tokens.Accept("UNIQUE") || tokens.Accept("INDEX")) {
      references.new_index = TakeUntil(tokens, "ON").Unquoted();
      TakeUntil(tokens, "(");
    }
  }
  bool after_operand = false;
  for (SqlToken before, token = tokens.NextCode(); token.kind != SqlToken::kEnd;
       before = token, token = tokens.NextCode()) {
    if (before.Is("COLLATE")) {
      references.collations.push_back(token.Unquoted());
    } else if (token.Is("REGEXP") && after_operand && StartsOperand(SqlTokens(tokens).NextCode())) {
      references.functions.emplace_back(token.text);  // The word can also be a name.
    } else if (SqlTokens ahead = tokens; token.kind != SqlToken::kSymbol && ahead.Accept("(") &&
                                         MayPrecedeCall(before) && !DeclaresCommonTable(tokens)) {
      references.functions.push_back(token.Unquoted());
    }
    if (!token.Is("NOT")) after_operand = EndsOperand(before, token);
  }
  return references;
}

bool MayStoreReadOf(std::string_view sql, std::string_view table) {
  SqlTokens tokens(sql);
  while (tokens.Accept(";")) {
  }
  if (!tokens.Accept("CREATE") || !(tokens.Accept("VIEW") || tokens.Accept("TRIGGER")))
    return false;
  constexpr std::string_view kBeforeSource[] = {"(", ",", ".", "FROM", "IN", "JOIN"};
  bool named = false;
  for (SqlToken before, token = tokens.NextCode(); token.kind != SqlToken::kEnd;
       before = token, token = tokens.NextCode()) {
    if (!absl::EqualsIgnoreCase(token.Unquoted(), table)) continue;
    if (DeclaresCommonTable(tokens)) return false;
    named |= IsAmong(before, kBeforeSource);
  }
  return named;
}

}  // namespace inkwell::storage
