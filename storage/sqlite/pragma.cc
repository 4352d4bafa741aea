#include "storage/sqlite/pragma.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <cstdint>
#include <utility>

#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

std::optional<std::string> TakePragmaWord(SqlTokens& tokens) {
  const SqlToken token = tokens.NextCode();
  const bool is_word = token.kind == SqlToken::kWord || token.kind == SqlToken::kString ||
                       token.kind == SqlToken::kQuotedName;
  return is_word ? std::optional(token.Unquoted()) : std::nullopt;
}

std::optional<std::string> TakePragmaName(SqlTokens& tokens) {
  std::optional<std::string> name = TakePragmaWord(tokens);
  if (name) absl::AsciiStrToLower(&*name);
  return name;
}

std::optional<std::string> TakePragmaValue(SqlTokens& tokens) {
  const bool negative = !tokens.Accept("+") && tokens.Accept("-");
  std::optional<std::string> value = TakePragmaWord(tokens);
  if (value && negative) value->insert(0, "-");
  return value;
}

void SkipSemicolons(SqlTokens& tokens) {
  while (tokens.Accept(";")) continue;
}

}  // namespace

std::optional<Pragma> Pragma::Parse(std::string_view sql) {
  SqlTokens tokens(sql);
  SkipSemicolons(tokens);
  if (!tokens.Accept("PRAGMA")) return std::nullopt;
  std::optional<std::string> name = TakePragmaName(tokens);
  if (name == "main" && tokens.Accept(".")) name = TakePragmaName(tokens);
  if (!name) return std::nullopt;
  Pragma pragma{*std::move(name), std::nullopt};
  if (const bool bracketed = tokens.Accept("("); bracketed || tokens.Accept("=")) {
    if (!bracketed) tokens.Accept("=");
    pragma.value = TakePragmaValue(tokens);
    if (!pragma.value || (bracketed && !tokens.Accept(")"))) return std::nullopt;
  }
  SkipSemicolons(tokens);
  const SqlToken last = tokens.NextCode();
  const bool ends = last.kind == SqlToken::kEnd || last.text.starts_with("/*");  // Left open.
  return ends ? std::optional(std::move(pragma)) : std::nullopt;
}

std::optional<bool> Pragma::AsBoolean() const {
  const std::string word = absl::AsciiStrToLower(value.value_or(""));
  if (word == "on" || word == "yes" || word == "true") return true;
  if (word == "off" || word == "no" || word == "false") return false;
  int number = 0;
  if (!absl::SimpleAtoi(word, &number) || !std::in_range<uint8_t>(number)) return std::nullopt;
  return number != 0;
}

}  // namespace inkwell::storage
