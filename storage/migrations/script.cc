#include "storage/migrations/script.h"

#include <sqlite3.h>

#include <algorithm>
#include <string>

#include "storage/dotnet/strings.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

// The statement at the start of `sql`. SQLite reads from the start each time it is asked, so it is
// asked only where one can end: at the first semicolon, and in a trigger at "; END;".
ScriptStatement FirstStatement(std::string_view sql) {
  SqlTokens tokens(sql);
  std::string_view text;
  SqlToken last;
  SqlToken before_last;
  bool in_trigger = false;
  for (SqlToken token = tokens.NextCode(); token.kind != SqlToken::kEnd;
       token = tokens.NextCode()) {
    if (IsBlank(token.text)) continue;
    text = sql.substr(0, sql.size() - tokens.rest().size());
    if (token.Is(";") && (!in_trigger || (before_last.Is(";") && last.Is("END")))) {
      if (sqlite3_complete(std::string(text).c_str()) != 0) return {.text = text};
      in_trigger = true;
    }
    before_last = last;
    last = token;
  }
  return {.text = text, .complete = false};
}

}  // namespace

std::vector<ScriptStatement> SplitScript(std::string_view script) {
  std::vector<ScriptStatement> statements;
  const char* counted = script.data();
  int line = 1;
  while (true) {
    script = TrimStart(script);
    ScriptStatement statement = FirstStatement(script);
    if (statement.text.empty()) return statements;
    const char* first_word = SqlTokens(statement.text).NextCode().text.data();
    line += std::count(counted, first_word, '\n');
    counted = first_word;
    statement.line = line;
    statements.push_back(statement);
    script.remove_prefix(statement.text.size());
  }
}

}  // namespace inkwell::storage
