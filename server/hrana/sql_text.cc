#include "server/hrana/sql_text.h"

#include "storage/sqlite/control.h"
#include "storage/sqlite/script.h"

namespace inkwell::server::hrana {
namespace {

// From the first word on. Empty if there is none.
std::string_view CodeOf(std::string_view sql) {
  storage::SqlTokens tokens(sql);
  while (tokens.Accept(";")) {
  }
  const storage::SqlToken first = tokens.NextCode();
  return first.kind == storage::SqlToken::kEnd ? "" : sql.substr(first.text.data() - sql.data());
}

}  // namespace

SqlText::SqlText(std::string sql) : text(std::move(sql)) {
  using enum storage::Control::Kind;
  std::string_view statement = CodeOf(text);
  if (statement.empty()) return;
  if (statement.contains(';')) {
    const std::string_view first = storage::FirstStatement(statement).text;
    several = !CodeOf(statement.substr(first.size())).empty();
    statement = first;
  }
  const storage::Control control = storage::Control::Parse(statement);
  const bool is_switch = control.kind == kForeignKeys || control.kind == kDeferForeignKeys;
  gives_result = control.kind == kNone || (is_switch && !control.value);
  if (control.begins()) effect = Effect::kBegins;
  if (control.kind == kCommit || control.kind == kRollback) effect = Effect::kEnds;
  if (control.kind == kRelease) effect = Effect::kMayEnd;
}

}  // namespace inkwell::server::hrana
