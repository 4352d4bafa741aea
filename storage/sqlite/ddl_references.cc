#include "storage/sqlite/ddl_references.h"

#include <sqlite3.h>

#include <algorithm>

#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

// Whether a name and a parenthesis after this token are an expression, rather than a table with its
// columns or a type with its size.
bool MayPrecedeCall(const SqlToken& token) {
  constexpr std::string_view kBeforeTable[] = {".",          "EXISTS", "INTO",  "JOIN",
                                               "REFERENCES", "TABLE",  "USING", "VIEW"};
  if (std::ranges::any_of(kBeforeTable, [&](auto code) { return token.Is(code); })) return false;
  if (token.kind != SqlToken::kWord) return token.kind == SqlToken::kSymbol;
  return sqlite3_keyword_check(token.text.data(), static_cast<int>(token.text.size())) != 0;
}

// Whether the tokens after "name(" go on as in WITH name(a, b) AS (...).
bool DeclaresCommonTable(SqlTokens tokens) {
  do {
    tokens.NextCode();
  } while (tokens.Accept(","));
  if (!tokens.Accept(")") || !tokens.Accept("AS")) return false;
  tokens.Accept("NOT");
  tokens.Accept("MATERIALIZED");
  return tokens.Accept("(");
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
  for (SqlToken before, token = tokens.NextCode(); token.kind != SqlToken::kEnd;
       before = token, token = tokens.NextCode()) {
    if (before.Is("COLLATE")) {
      references.collations.push_back(token.Unquoted());
    } else if (SqlTokens ahead = tokens; token.kind != SqlToken::kSymbol && ahead.Accept("(") &&
                                         MayPrecedeCall(before) && !DeclaresCommonTable(ahead)) {
      references.functions.push_back(token.Unquoted());
    }
  }
  return references;
}

}  // namespace inkwell::storage
