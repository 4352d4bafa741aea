#include "storage/sqlite/profile.h"

#include <sqlite3.h>

#include <mutex>

#include "storage/hooks/page_cache.h"
#include "storage/hooks/sql_memory.h"
#include "storage/hooks/temp_files.h"
#include "storage/sqlite/connection.h"
#include "storage/sqlite/quoted_strings.h"

namespace inkwell::storage {
namespace {

// The version that the tests run. Results under lowered limits differ in older ones.
constexpr int kOldestEngine = 3053004;

absl::Status SetPragma(Connection& connection, std::string_view name, const absl::AlphaNum& value) {
  // A read-only connection cannot change the journal, but it can check it.
  if (name != "journal_mode" || !connection.read_only()) {
    ABSL_RETURN_IF_ERROR(connection.Run(absl::StrCat("PRAGMA ", name, "=", value)).status());
  }
  ABSL_ASSIGN_OR_RETURN(const std::string found,
                        connection.QueryText(absl::StrCat("PRAGMA ", name)));
  if (found == value.Piece()) return absl::OkStatus();
  return kCannotOpen("PRAGMA ", name, " is ", found, " where the profile needs ", value);
}

}  // namespace

absl::Status InitializeSqlite(const Settings& settings) {
  if (sqlite3_libversion_number() < kOldestEngine) {
    return kCannotOpen("SQLite is ", EngineVersion(), "; Inkwell needs 3.53.4 or newer");
  }
  for (const char* option : {"ENABLE_EXPLAIN_COMMENTS", "ENABLE_PREUPDATE_HOOK"}) {
    if (sqlite3_compileoption_used(option) == 0) {
      return kCannotOpen("SQLite was built without SQLITE_", option, ", which Inkwell needs");
    }
  }
  static std::once_flag once;
  std::call_once(once, [&] {
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    sqlite3_config(SQLITE_CONFIG_URI, 0);
    // Keeps the undo log of an ordinary request out of a temporary file.
    sqlite3_config(SQLITE_CONFIG_STMTJRNL_SPILL, static_cast<int>(120 * kKiB));
    ListenForQuotedStrings();
    InstallPageCache();
    LimitSqlMemory(settings);
    LimitTempFiles(settings.max_temp_size);
  });
  return absl::OkStatus();
}

absl::Status ApplyProfile(Connection& connection, size_t cache_size) {
  const Settings& settings = connection.settings();
  ABSL_RETURN_IF_ERROR(SetPragma(connection, "synchronous", static_cast<int>(settings.durability)));
  if (!settings.read_only) {  // An immutable file has no journal.
    ABSL_RETURN_IF_ERROR(SetPragma(connection, "journal_mode", "wal"));
  }
  ABSL_RETURN_IF_ERROR(SetPragma(connection, "foreign_keys", 1));
  ABSL_RETURN_IF_ERROR(SetPragma(connection, "journal_size_limit", settings.max_wal_size));
  return SetPragma(connection, "cache_size", -static_cast<int64_t>(cache_size / kKiB));
}

std::string_view ProfileName(Durability durability) {
  return durability == Durability::kFull ? "sqlite.file-wal-full/v1" : "sqlite.file-wal-normal/v1";
}

std::string_view EngineVersion() { return sqlite3_libversion(); }

}  // namespace inkwell::storage
