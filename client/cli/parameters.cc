#include "client/cli/parameters.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <charconv>
#include <optional>
#include <string>
#include <utility>

#include "client/cli/command.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::cli {
namespace {

bool IsParameterPrefix(char c) { return c == ':' || c == '@' || c == '$'; }

// Unlike SimpleAtod, refuses a number that would become zero or infinite.
bool ParseReal(std::string_view text, double& real) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), real);
  return error == std::errc() && end == text.end();
}

// The types whose values are sent as they are written.
struct TextualType {
  std::string_view name;
  v1::ScalarKind kind;
  v1::Value (*make)(std::string_view);
};
constexpr TextualType kTextualTypes[] = {
    {"text", v1::SCALAR_KIND_STRING, [](std::string_view text) { return ToValue(text); }},
    {"decimal", v1::SCALAR_KIND_DECIMAL, DecimalValue},
    {"guid", v1::SCALAR_KIND_GUID, GuidValue},
    {"date", v1::SCALAR_KIND_DATE, DateValue},
    {"instant", v1::SCALAR_KIND_INSTANT, InstantValue},
};

std::optional<v1::ScalarKind> KindOfType(std::string_view type) {
  if (type == "int") return v1::SCALAR_KIND_INT64;
  if (type == "bool") return v1::SCALAR_KIND_BOOL;
  if (type == "blob") return v1::SCALAR_KIND_BYTES;
  for (const TextualType& textual : kTextualTypes) {
    if (type == textual.name) return textual.kind;
  }
  return std::nullopt;
}

absl::StatusOr<v1::Binding> ParseTyped(std::string_view name, std::string_view type,
                                       std::string_view text) {
  const auto needs = [&](std::string_view what) {
    return kBadArgument("--param ", name, " needs ", what, ", not '", Excerpt(text), "'");
  };
  for (const TextualType& textual : kTextualTypes) {
    if (type != textual.name) continue;
    if (IsUtf8(text)) return Named(name, textual.make(text));
    return needs("UTF-8 text");
  }
  if (type == "bool") {
    if (bool boolean = false; absl::SimpleAtob(text, &boolean)) return Named(name, boolean);
    return needs("true or false");
  }
  if (type == "int") {
    if (int64_t integer = 0; absl::SimpleAtoi(text, &integer)) return Named(name, integer);
    return needs("a signed 64-bit integer");
  }
  if (type == "real") {
    if (double real = 0; ParseReal(text, real)) return Named(name, real);
    return needs("a 64-bit floating-point number");
  }
  if (type == "blob") {
    if (std::string bytes; absl::HexStringToBytes(text, &bytes)) return Named(name, Blob(bytes));
    return needs("pairs of hexadecimal digits");
  }
  if (type == "null") {
    if (text.empty()) return Named(name, nullptr);
    return needs("no value");
  }
  if (type == "result") {
    if (uint32_t number = 0; absl::SimpleAtoi(text, &number) && number > 0) {
      return Named(name, ResultOf(number - 1));
    }
    return needs("the number of an earlier statement");
  }
  return kBadArgument("--param ", name, " has the unknown type '", type, "'; use ",
                      kParameterTypes);
}

}  // namespace

absl::StatusOr<v1::Binding> ParseParameter(std::string_view argument) {
  if (!argument.empty() && IsParameterPrefix(argument[0])) argument.remove_prefix(1);
  using Halves = std::pair<std::string_view, std::string_view>;
  const Halves sides = absl::StrSplit(argument, absl::MaxSplits('=', 1));
  const Halves target = absl::StrSplit(sides.first, absl::MaxSplits(':', 1));
  const std::string type = target.second.empty() ? "text" : absl::AsciiStrToLower(target.second);
  if (target.first.empty() || (!argument.contains('=') && type != "null")) {
    return kBadArgument("--param takes NAME=TEXT or NAME:TYPE=VALUE, not '", Excerpt(argument),
                        "'");
  }
  return ParseTyped(target.first, type, sides.second);
}

absl::StatusOr<v1::Contract> ParseColumn(std::string_view argument) {
  if (const size_t colon = argument.rfind(':'); colon != argument.npos && IsUtf8(argument)) {
    if (const auto kind = KindOfType(absl::AsciiStrToLower(argument.substr(colon + 1)))) {
      return OrNull(ContractFor(argument.substr(0, colon), *kind));
    }
  }
  return kBadArgument("--column takes NAME:TYPE, not '", Excerpt(argument), "'; TYPE is ",
                      kColumnTypes);
}

absl::flat_hash_set<std::string_view> ParameterNames(std::string_view sql) {
  absl::flat_hash_set<std::string_view> names;
  bool after_prefix = false;
  for (storage::SqlTokens tokens(sql); !tokens.rest().empty();) {
    const storage::SqlToken token = tokens.Next();
    // ":" and "@" are tokens of their own, but "$" is part of a word.
    if (token.kind == storage::SqlToken::kWord && (after_prefix || token.text.starts_with('$'))) {
      names.insert(token.text.substr(after_prefix ? 0 : 1));
    }
    after_prefix = token.Is(":") || token.Is("@");
  }
  return names;
}

}  // namespace inkwell::cli
