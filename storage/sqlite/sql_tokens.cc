#include "storage/sqlite/sql_tokens.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "storage/dotnet/strings.h"

namespace inkwell::storage {
namespace {

// SQLite takes it for a space wherever a token could start.
constexpr std::string_view kBom = "\xEF\xBB\xBF";

bool IsWordByte(unsigned char c) {
  return absl::ascii_isalnum(c) || c == '_' || c == '$' || c >= 0x80;
}

}  // namespace

bool SqlToken::Is(std::string_view code) const {
  return (kind == kWord || kind == kSymbol) && absl::EqualsIgnoreCase(text, code);
}

std::string SqlToken::Unquoted() const {
  if (kind != kString && kind != kQuotedName) return std::string(text);
  const std::string_view close = text.substr(text.size() - 1);
  return absl::StrReplaceAll(text.substr(1, text.size() - 2), {{std::string(2, close[0]), close}});
}

SqlToken SqlTokens::Next() {
  if (rest_.empty()) return Take(SqlToken::kEnd, 0);
  const bool adapter = dialect_ == Dialect::kAdapter;
  const std::string_view code =
      adapter ? TrimStart(rest_) : absl::StripLeadingAsciiWhitespace(rest_);
  if (code.size() < rest_.size()) return Take(SqlToken::kSpace, rest_.size() - code.size());
  if (!adapter && rest_.starts_with(kBom)) return Take(SqlToken::kSpace, kBom.size());
  if (rest_.starts_with("--")) {
    return Take(SqlToken::kComment, rest_.find_first_of(adapter ? "\r\n" : "\n"));
  }
  if (rest_.starts_with("/*")) {
    const size_t close = rest_.find("*/", 2);
    return close == rest_.npos ? Take(SqlToken::kUnclosed, close)
                               : Take(SqlToken::kComment, close + 2);
  }
  const char first = rest_[0];
  if (first == '\'' || first == '"' || first == '`') return TakeQuoted(first);
  if (first == '[') return TakeQuoted(']');
  if (!IsWordByte(first)) return Take(SqlToken::kSymbol, 1);
  return Take(SqlToken::kWord, std::ranges::find_if_not(rest_, IsWordByte) - rest_.begin());
}

SqlToken SqlTokens::NextCode() {
  SqlToken token = Next();
  while (token.kind == SqlToken::kSpace || token.kind == SqlToken::kComment) token = Next();
  return token;
}

bool SqlTokens::Accept(std::string_view code) {
  const std::string_view before = rest_;
  if (NextCode().Is(code)) return true;
  rest_ = before;
  return false;
}

SqlToken SqlTokens::Take(SqlToken::Kind kind, size_t size) {
  const SqlToken token{kind, rest_.substr(0, size)};
  rest_.remove_prefix(token.text.size());
  return token;
}

SqlToken SqlTokens::TakeQuoted(char close) {
  for (size_t at = rest_.find(close, 1); at != rest_.npos; at = rest_.find(close, at + 2)) {
    if (close != ']' && rest_.substr(at + 1).starts_with(close)) continue;
    return Take(close == '\'' ? SqlToken::kString : SqlToken::kQuotedName, at + 1);
  }
  return Take(SqlToken::kUnclosed, rest_.npos);
}

}  // namespace inkwell::storage
