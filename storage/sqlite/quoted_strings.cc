#include "storage/sqlite/quoted_strings.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <sqlite3.h>

#include "storage/errors.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

void OnEngineLog(void*, int code, const char* message) {
  if (code == SQLITE_WARNING && std::string_view(message).starts_with("double-quoted string")) {
    met_quoted_string = true;
  }
}

}  // namespace

void ListenForQuotedStrings() { sqlite3_config(SQLITE_CONFIG_LOG, &OnEngineLog, nullptr); }

std::string WithStrictNames(std::string_view sql) {
  std::string strict;
  SqlTokens tokens(sql);
  for (SqlToken token = tokens.Next(); token.kind != SqlToken::kEnd; token = tokens.Next()) {
    if (token.kind == SqlToken::kQuotedName && token.text.starts_with('"')) {
      absl::StrAppend(&strict, " `", absl::StrReplaceAll(token.Unquoted(), {{"`", "``"}}), "` ");
    } else {
      strict += token.text;
    }
  }
  return strict;
}

absl::Status AsMistypedName(const absl::Status& status) {
  if (!kInvalidSql.Is(status)) return status;
  v1::Error error = ToError(status);
  error.mutable_message()->append("; double quotes are for names, and a string needs single ones");
  return ToStatus(error);
}

}  // namespace inkwell::storage
