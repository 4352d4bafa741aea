#include "storage/sqlite/authorizer.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <sqlite3.h>

#include <algorithm>
#include <initializer_list>
#include <optional>

#include "storage/exact/exact_sql.h"
#include "storage/functions/common_sql.h"
#include "storage/sqlite/frozen_tables.h"
#include "storage/sqlite/loading.h"
#include "storage/sqlite/pragma_rules.h"

namespace inkwell::storage {
namespace {

using Refusal = std::optional<std::string>;

bool IsOneOf(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](auto n) { return absl::EqualsIgnoreCase(name, n); });
}

Refusal JudgeChange(std::string_view name, const Loading* loading) {
  if (loading != nullptr) return loading->RefusalToChange(name);
  if (!IsReservedName(name)) return std::nullopt;
  return absl::StrCat(name, " is reserved: SQL cannot change __inkwell_* or __cohesive_* objects");
}

Refusal Judge(int action, std::string_view first, const char* second_or_null,
              std::string_view database, const Loading* loading) {
  constexpr char kNoTemporary[] =
      "temporary objects are not allowed: callers share the daemon's connections";
  const std::string_view second = absl::NullSafeStringView(second_or_null);
  switch (action) {
    case SQLITE_SELECT:
    case SQLITE_RECURSIVE:
    case SQLITE_ANALYZE:
    case SQLITE_REINDEX:
      return std::nullopt;
    case SQLITE_READ:
      if (IsOneOf(first, {"sqlite_stmt"})) return "sqlite_stmt would show other callers' SQL";
      return std::nullopt;
    case SQLITE_FUNCTION:
      if (!IsOneOf(second, {"load_extension", "fts3_tokenizer"})) return std::nullopt;
      return absl::StrCat(second, "() would run foreign code");
    case SQLITE_PRAGMA:
      return RefusalToCompile(
          {absl::AsciiStrToLower(first),
           second_or_null != nullptr ? std::optional<std::string>(second) : std::nullopt},
          database);
    case SQLITE_INSERT:  // Also how `CREATE ... temp.x` shows. ALTER needs to update temp's schema.
      if (database == "temp") return kNoTemporary;
      return JudgeChange(first, loading);
    case SQLITE_UPDATE:
    case SQLITE_DELETE:
    case SQLITE_CREATE_TABLE:
    case SQLITE_CREATE_VIEW:
    case SQLITE_CREATE_VTABLE:
    case SQLITE_DROP_TABLE:
    case SQLITE_DROP_VIEW:
    case SQLITE_DROP_VTABLE:
      return JudgeChange(first, loading);
    case SQLITE_CREATE_INDEX:
    case SQLITE_CREATE_TRIGGER:
    case SQLITE_DROP_INDEX:
    case SQLITE_DROP_TRIGGER:
      return JudgeChange(first, loading).or_else([&] { return JudgeChange(second, loading); });
    case SQLITE_ALTER_TABLE:
      return JudgeChange(second, loading);
    case SQLITE_CREATE_TEMP_INDEX:
    case SQLITE_CREATE_TEMP_TABLE:
    case SQLITE_CREATE_TEMP_TRIGGER:
    case SQLITE_CREATE_TEMP_VIEW:
      return kNoTemporary;
    case SQLITE_TRANSACTION:
    case SQLITE_SAVEPOINT:
      return "SQL cannot control transactions: each Execute is one, and Transact has savepoints";
    case SQLITE_ATTACH:
    case SQLITE_DETACH:
      return "ATTACH and DETACH are not allowed: the daemon serves one file";
    default:
      return absl::StrCat("SQLite action ", action, " is not allowed");
  }
}

void Note(int action, std::string_view first, std::string_view second, Authorizer::Seen& seen) {
  switch (action) {
    case SQLITE_SELECT:
    case SQLITE_RECURSIVE:
    case SQLITE_TRANSACTION:
    case SQLITE_SAVEPOINT:
      break;
    case SQLITE_READ:
      seen.has_long_steps |=
          IsOneOf(first, {"dbstat"}) || absl::StartsWithIgnoreCase(first, "pragma_");
      break;
    case SQLITE_PRAGMA:
      seen.has_long_steps |= !IsOneOf(first, {"data_version", "page_size"});  // FTS5's, R*Tree's.
      break;
    case SQLITE_FUNCTION:
      seen.counts |= IsOneOf(second, {"count"});
      seen.has_long_steps |= IsOneOf(second, {kRegexpName});
      break;
    case SQLITE_INSERT:
    case SQLITE_UPDATE:
    case SQLITE_DELETE:
      seen.changes_rows = true;
      break;
    default:
      seen.changes_schema = true;
      seen.drops_table |= action == SQLITE_DROP_TABLE;
  }
}

void NoteUse(int action, std::string_view first, std::string_view second, Authorizer::Uses& uses) {
  if (action == SQLITE_READ || action == SQLITE_INSERT || action == SQLITE_UPDATE) {
    if (!uses.tables.contains(first)) uses.tables.emplace(first);
  } else if (action == SQLITE_FUNCTION) {
    uses.exact_function |= ResultOfFunction(second) != ExactKind::kNone;
  }
}

// DROP TABLE also asks to delete, but compares no entries, and is the way to rebuild such a table.
Refusal JudgeFrozen(int action, std::string_view name, const Authorizer& authorizer) {
  const bool writes = action == SQLITE_INSERT || action == SQLITE_UPDATE ||
                      action == SQLITE_DELETE || action == SQLITE_REINDEX;
  if (!writes || authorizer.seen.drops_table) return std::nullopt;
  return authorizer.frozen.RefusalFor(name);
}

}  // namespace

bool IsReservedName(std::string_view name) {
  return absl::StartsWithIgnoreCase(name, "__inkwell_") ||
         absl::StartsWithIgnoreCase(name, "__cohesive_");
}

int Authorizer::Callback(void* self, int action, const char* first, const char* second,
                         const char* database, const char* trigger) {
  auto& authorizer = *static_cast<Authorizer*>(self);
  Note(action, absl::NullSafeStringView(first), absl::NullSafeStringView(second), authorizer.seen);
  if (authorizer.uses != nullptr) {
    NoteUse(action, absl::NullSafeStringView(first), absl::NullSafeStringView(second),
            *authorizer.uses);
  }
  if (action == SQLITE_UPDATE && authorizer.trust == Trust::kUser) {
    authorizer.updates.NoteAssignment(first, second);
  }
  Refusal refusal = JudgeFrozen(action, absl::NullSafeStringView(first), authorizer);
  if (!refusal && (authorizer.trust == Trust::kUser || trigger != nullptr)) {
    refusal = Judge(action, absl::NullSafeStringView(first), second,
                    absl::NullSafeStringView(database), authorizer.loading);
  }
  if (!refusal) return SQLITE_OK;
  authorizer.refusal = *std::move(refusal);
  return SQLITE_DENY;
}

}  // namespace inkwell::storage
