#include "server/hrana/sql_text.h"

#include "storage/sqlite/control.h"
#include "storage/sqlite/script.h"

namespace inkwell::server::hrana {

SqlText::SqlText(std::string sql) : text(std::move(sql)) {
  using enum storage::Control::Kind;
  std::string_view statement = storage::CodeOf(text);
  if (statement.empty()) return;
  if (statement.contains(';')) {
    const std::string_view first = storage::FirstStatement(statement).text;
    several = !storage::CodeOf(statement.substr(first.size())).empty();
    statement = first;
  }
  const storage::Control control = storage::Control::Parse(statement);
  gives_result = control.kind == kNone || control.reads_switch();
  if (control.begins()) effect = Effect::kBegins;
  if (control.kind == kCommit || control.kind == kRollback) effect = Effect::kEnds;
  if (control.kind == kRelease) effect = Effect::kMayEnd;
}

}  // namespace inkwell::server::hrana
