#include "storage/sqlite/control.h"

#include <absl/strings/ascii.h>
#include <sqlite3.h>

#include "base/text.h"
#include "storage/errors.h"
#include "storage/sqlite/pragma.h"

#include <algorithm>
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

using Kind = Control::Kind;

absl::Status SyntaxErrorAt(const SqlToken& token) {
  const std::string message =
      token.kind == SqlToken::kEnd
          ? "incomplete input"
          : absl::StrCat("near \"", Excerpt(token.text, 40), "\": syntax error");
  return kInvalidSql.With(message, SQLITE_ERROR);
}

bool IsName(const SqlToken& token) {
  return token.kind == SqlToken::kWord || token.kind == SqlToken::kString ||
         token.kind == SqlToken::kQuotedName;
}

// SQLite lets a transaction have a name, which means nothing.
void SkipTransactionAndName(SqlTokens& rest) {
  if (!rest.Accept("TRANSACTION")) return;
  SqlTokens ahead = rest;
  const SqlToken name = ahead.NextCode();
  if (IsName(name) && !name.Is("TO") && !name.Is("READ") && !name.Is("READONLY")) rest = ahead;
}

Kind ParseBegin(SqlTokens& rest) {
  (void)(rest.Accept("DEFERRED") || rest.Accept("IMMEDIATE") || rest.Accept("EXCLUSIVE"));
  SkipTransactionAndName(rest);
  if (rest.Accept("READONLY")) return Kind::kBeginRead;
  if (!rest.Accept("READ")) return Kind::kBegin;
  rest.Accept("ONLY");
  return Kind::kBeginRead;
}

Control WithSavepoint(Kind kind, SqlTokens& rest) {
  if (kind != Kind::kSavepoint) rest.Accept("SAVEPOINT");
  const SqlToken name = rest.NextCode();
  if (!IsName(name)) return {kind, SyntaxErrorAt(name)};
  return {.kind = kind, .savepoint = absl::AsciiStrToLower(name.Unquoted())};
}

Control ParseTransactionControl(const SqlToken& verb, SqlTokens& rest) {
  if (verb.Is("BEGIN")) return {ParseBegin(rest)};
  if (verb.Is("SAVEPOINT")) return WithSavepoint(Kind::kSavepoint, rest);
  if (verb.Is("RELEASE")) return WithSavepoint(Kind::kRelease, rest);
  if (!verb.Is("COMMIT") && !verb.Is("END") && !verb.Is("ROLLBACK")) return {};
  SkipTransactionAndName(rest);
  if (!verb.Is("ROLLBACK")) return {Kind::kCommit};
  return rest.Accept("TO") ? WithSavepoint(Kind::kRollbackTo, rest) : Control{Kind::kRollback};
}

bool CreatesSequenceTable(SqlTokens rest) {
  constexpr std::string_view kAfterCreate[] = {"TABLE", "IF",   "NOT", "EXISTS", "sqlite_sequence",
                                               "(",     "name", ",",   "seq",    ")"};
  if (!std::ranges::all_of(kAfterCreate, [&](auto code) { return rest.Accept(code); }))
    return false;
  rest.Accept(";");
  return rest.NextCode().kind == SqlToken::kEnd;
}

Control ParseSessionPragma(std::string_view sql) {
  const std::optional<Pragma> pragma = Pragma::Parse(sql);
  if (pragma && pragma->name == "inkwell_load") return {Kind::kLoad};
  // As under SQLite's defensive mode, the schema table stays read-only.
  if (pragma && pragma->name == "writable_schema" && pragma->value) return {Kind::kWritableSchema};
  if (!pragma || (pragma->name != "foreign_keys" && pragma->name != "defer_foreign_keys"))
    return {};
  Control control{
      .kind = pragma->name == "foreign_keys" ? Kind::kForeignKeys : Kind::kDeferForeignKeys,
      .value = pragma->AsBoolean()};
  if (pragma->value && !control.value) {
    control.mistake =
        kInvalidSql("PRAGMA ", pragma->name, " takes ON or OFF, not ", Excerpt(*pragma->value, 40));
  }
  return control;
}

}  // namespace

Control Control::Parse(std::string_view sql) {
  SqlTokens rest(sql);
  const SqlToken verb = rest.NextCode();
  if (verb.Is("PRAGMA")) return ParseSessionPragma(sql);
  if (verb.Is("CREATE") && CreatesSequenceTable(rest)) return {Kind::kCreateSequenceTable};
  Control control = ParseTransactionControl(verb, rest);
  if (control.kind == Kind::kNone) return control;
  rest.Accept(";");
  if (const SqlToken extra = rest.NextCode(); extra.kind != SqlToken::kEnd) {
    control.mistake.Update(SyntaxErrorAt(extra));
  }
  return control;
}

}  // namespace inkwell::storage
