#include "storage/sqlite/script.h"

#include <sqlite3.h>

#include <algorithm>
#include <string>

#include "storage/dotnet/strings.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
// A statement ends at the first semicolon, or in a trigger at "; END;".
// sqlite3_complete tells which, from the words alone: unlike the parser, it takes a BOM for a word.
ScriptStatement FirstStatement(std::string_view sql) {
  SqlTokens tokens(sql);
  std::string_view text;
  SqlToken last;
  SqlToken before_last;
  std::string words;
  bool in_trigger = false;
  for (SqlToken token = tokens.NextCode(); token.kind != SqlToken::kEnd;
       token = tokens.NextCode()) {
    if (IsBlank(token.text)) continue;
    text = sql.substr(0, sql.size() - tokens.rest().size());
    if (in_trigger) {
      if (before_last.Is(";") && last.Is("END") && token.Is(";")) return {.text = text};
    } else if (token.Is(";")) {
      if (sqlite3_complete(words.append(";").c_str()) != 0) return {.text = text};
      in_trigger = true;
    } else {
      words.append(token.kind == SqlToken::kWord ? token.text : "?").push_back(' ');
    }
    before_last = last;
    last = token;
  }
  return {.text = text, .complete = false};
}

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
