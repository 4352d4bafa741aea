#include "storage/schema/removal.h"

#include <absl/strings/ascii.h>

#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

// Reads "name" or "schema.name".
std::string TakeName(SqlTokens& tokens) {
  SqlToken name = tokens.NextCode();
  if (tokens.Accept(".")) name = tokens.NextCode();
  return absl::AsciiStrToLower(name.Unquoted());
}

}  // namespace

std::optional<Removal> RemovalBy(std::string_view sql) {
  SqlTokens tokens(sql);
  while (tokens.Accept(";")) continue;
  const bool drops = tokens.Accept("DROP");
  if (!drops && !tokens.Accept("ALTER")) return std::nullopt;
  Removal removal;
  removal.type = absl::AsciiStrToLower(tokens.NextCode().text);
  if (SqlTokens ahead = tokens; ahead.Accept("IF") && ahead.Accept("EXISTS")) tokens = ahead;
  removal.name = TakeName(tokens);
  if (drops) return removal;
  if (!tokens.Accept("RENAME") || !tokens.Accept("TO")) return std::nullopt;
  removal.renamed_to = TakeName(tokens);
  return removal;
}

}  // namespace inkwell::storage
