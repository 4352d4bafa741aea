#include "storage/sqlite/script.h"

#include <algorithm>
#include <utility>

#include "storage/dotnet/strings.h"

namespace inkwell::storage {

bool StatementEnd::IsAt(const SqlToken& token) {
  if (token.kind != SqlToken::kSymbol || token.text != ";") {
    place_ = After(token);
    return false;
  }
  if (!in_open_trigger()) return true;
  place_ = kAfterTriggerStep;
  return false;
}

StatementEnd::Place StatementEnd::After(const SqlToken& token) const {
  const auto is_temp = [&] { return token.Is("TEMP") || token.Is("TEMPORARY"); };
  switch (place_) {
    case kAtStart:
      if (token.Is("EXPLAIN")) return kAfterExplain;
      return token.Is("CREATE") ? kAfterCreate : kInOther;
    case kAfterExplain:  // Other words, such as QUERY PLAN, may come before CREATE.
      if (token.Is("CREATE")) return kAfterCreate;
      return is_temp() || token.Is("EXPLAIN") || token.Is("TRIGGER") || token.Is("END")
                 ? kInOther
                 : kAfterExplain;
    case kAfterCreate:
      if (is_temp()) return kAfterCreate;
      return token.Is("TRIGGER") ? kInTrigger : kInOther;
    case kInOther:
      return kInOther;
    case kAfterTriggerStep:
      return token.Is("END") ? kAfterTriggerEnd : kInTrigger;
    case kInTrigger:
    case kAfterTriggerEnd:
      return kInTrigger;
  }
  std::unreachable();
}

std::string_view CodeOf(std::string_view sql) {
  SqlTokens tokens(sql);
  while (tokens.Accept(";")) {
  }
  const SqlToken first = tokens.NextCode();
  return first.kind == SqlToken::kEnd ? "" : sql.substr(first.text.data() - sql.data());
}

ScriptStatement FirstStatement(std::string_view sql) {
  SqlTokens tokens(sql);
  StatementEnd end;
  std::string_view text;
  for (SqlToken token = tokens.NextCode(); token.kind != SqlToken::kEnd;
       token = tokens.NextCode()) {
    if (IsBlank(token.text)) continue;
    text = sql.substr(0, sql.size() - tokens.rest().size());
    if (end.IsAt(token)) return {.text = text};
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
