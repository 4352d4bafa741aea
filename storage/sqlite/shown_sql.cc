#include "storage/sqlite/shown_sql.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "base/text.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

bool StartsWithDigit(std::string_view text) {
  return !text.empty() && absl::ascii_isdigit(text[0]);
}

// A number such as 1.5e-3 is several tokens. This takes those after its first.
void SkipRestOfNumber(SqlToken last, SqlTokens& tokens) {
  while (true) {
    SqlTokens ahead = tokens;
    const SqlToken next = ahead.Next();
    const bool exponent = absl::ascii_tolower(last.text.back()) == 'e';
    if (next.kind != SqlToken::kWord && !next.Is(".") &&
        !(exponent && (next.Is("+") || next.Is("-")))) {
      return;
    }
    tokens = ahead;
    last = next;
  }
}

}  // namespace

std::string WithoutLiterals(std::string_view sql) {
  std::string shown;
  SqlTokens tokens(sql);
  for (SqlToken token = tokens.Next();
       token.kind != SqlToken::kEnd && shown.size() <= kMaxShownSqlSize; token = tokens.Next()) {
    if (token.kind == SqlToken::kSpace || token.kind == SqlToken::kComment) {
      if (!shown.ends_with(' ')) shown += ' ';
    } else if (token.kind == SqlToken::kString || token.kind == SqlToken::kUnclosed) {
      shown += '?';
    } else if (token.Is("?") && StartsWithDigit(tokens.rest())) {  // A numbered parameter.
      absl::StrAppend(&shown, "?", tokens.Next().text);
    } else if (StartsWithDigit(token.text) || (token.Is(".") && StartsWithDigit(tokens.rest()))) {
      SkipRestOfNumber(token, tokens);
      shown += '?';
    } else if (!token.Is("x") || !tokens.rest().starts_with('\'')) {  // Else a blob begins.
      shown += token.text.substr(0, kMaxShownSqlSize + 1);
    }
  }
  return Excerpt(Printable(absl::StripAsciiWhitespace(shown)), kMaxShownSqlSize);
}

}  // namespace inkwell::storage
