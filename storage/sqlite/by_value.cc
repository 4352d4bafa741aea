#include "storage/sqlite/by_value.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <optional>
#include <vector>

#include "storage/exact/exact_sql.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

// The comments tell these from a user's own text, and the parentheses keep them apart from it.
constexpr std::string_view kBefore = "(CAST(/*by value*/";
constexpr std::string_view kAfterDecimal = "/*by value*/AS TEXT) COLLATE exact_decimal)";
constexpr std::string_view kAfterInstant = "/*by value*/AS TEXT) COLLATE exact_instant)";

// Takes the tokens up to the parenthesis that closes the one just taken.
void SkipParentheses(SqlTokens& tokens) {
  for (int depth = 1; depth > 0;) {
    const SqlToken token = tokens.NextCode();
    if (token.kind == SqlToken::kEnd) return;
    depth += token.Is("(") - token.Is(")");
  }
}

// What follows the call whose name was just taken. Nothing if there is no call.
std::optional<std::string_view> AfterCall(SqlTokens tokens) {
  if (!tokens.Accept("(")) return std::nullopt;
  SkipParentheses(tokens);
  if (SqlTokens ahead = tokens; ahead.Accept("FILTER") && ahead.Accept("(")) {
    SkipParentheses(tokens = ahead);
  }
  if (SqlTokens ahead = tokens; ahead.Accept("OVER")) {
    const SqlToken window = ahead.NextCode();
    if (window.Is("(")) SkipParentheses(ahead);
    if (window.Is("(") || (window.kind != SqlToken::kSymbol && !window.Is("FROM"))) tokens = ahead;
  }
  return tokens.rest();
}

}  // namespace

std::string WithResultsByValue(std::string_view sql) {
  struct OpenCall {
    size_t rest;  // The size of the text after it.
    std::string_view closing;
  };
  std::vector<OpenCall> open;
  std::string rewritten;
  SqlTokens tokens(sql);
  for (SqlToken token = tokens.Next(); token.kind != SqlToken::kEnd; token = tokens.Next()) {
    const bool is_name = token.kind == SqlToken::kWord || token.kind == SqlToken::kQuotedName;
    const ExactKind kind = is_name ? ResultOfFunction(token.Unquoted()) : ExactKind::kNone;
    if (kind == ExactKind::kDecimal || kind == ExactKind::kInstant) {
      if (const std::optional<std::string_view> rest = AfterCall(tokens)) {
        open.push_back({rest->size(), kind == ExactKind::kDecimal ? kAfterDecimal : kAfterInstant});
        rewritten += kBefore;
      }
    }
    rewritten += token.text;
    for (; !open.empty() && open.back().rest >= tokens.rest().size(); open.pop_back()) {
      rewritten += open.back().closing;
    }
  }
  return rewritten;
}

std::string WithParametersAsDecimals(std::string_view sql, std::span<const std::string> names,
                                     std::span<const int> indexes) {
  absl::flat_hash_map<std::string_view, int> by_name;
  for (int index = 0; const std::string& name : names) by_name.emplace(name, index++);
  const absl::flat_hash_set<int> chosen(indexes.begin(), indexes.end());
  int count = 0;  // A bare ? comes after the highest so far.
  std::string rewritten;
  SqlTokens tokens(sql);
  for (SqlToken token = tokens.Next(); token.kind != SqlToken::kEnd; token = tokens.Next()) {
    std::string_view text = token.text;
    if (SqlTokens ahead = tokens; token.Is("?") || token.Is(":") || token.Is("@")) {
      const SqlToken word = ahead.Next();
      if (word.kind == SqlToken::kWord && by_name.contains(absl::StrCat(text, word.text))) {
        text = {text.data(), text.size() + word.text.size()};
        tokens = ahead;
      }
    }
    const auto named = by_name.find(text);
    const int index = token.Is("?") && text == "?" ? count
                      : named != by_name.end()     ? named->second
                                                   : -1;
    count = std::max(count, index + 1);
    if (chosen.contains(index)) {
      absl::StrAppend(&rewritten, kBefore, text, kAfterDecimal);
    } else {
      rewritten += text;
    }
  }
  return rewritten;
}

std::string AsWritten(std::string_view column_name) {
  return absl::StrReplaceAll(column_name,
                             {{kBefore, ""}, {kAfterDecimal, ""}, {kAfterInstant, ""}});
}

}  // namespace inkwell::storage
