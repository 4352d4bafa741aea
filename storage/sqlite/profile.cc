#include "storage/sqlite/profile.h"

#include <sqlite3.h>

#include <atomic>
#include <mutex>

#include "storage/sqlite/connection.h"

namespace inkwell::storage {
namespace {

constexpr int kOldestEngine = 3051003;  // Before it, a reset of the WAL could lose a commit.

// Bounds the large blocks that SQLite holds. Small ones are never refused, so that one greedy
// statement cannot fail a commit; and SQLite's own accounting would take a lock for each.
class LargeBlockLimit {
 public:
  static void Install(size_t limit) {
    limit_ = limit;
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &system_);
    sqlite3_mem_methods methods = system_;
    methods.xMalloc = [](int size) { return Fits(size) ? Add(system_.xMalloc(size)) : nullptr; };
    methods.xFree = [](void* block) {
      Remove(Charge(block));
      system_.xFree(block);
    };
    methods.xRealloc = [](void* block, int size) -> void* {
      const size_t before = Charge(block);
      void* moved = Fits(size) ? system_.xRealloc(block, size) : nullptr;
      if (moved != nullptr) Remove(before);
      return Add(moved);
    };
    sqlite3_config(SQLITE_CONFIG_MALLOC, &methods);
  }

 private:
  static constexpr size_t kLarge = 128 * kKiB;

  static bool Fits(size_t size) { return size < kLarge || used_ + size <= limit_; }
  static size_t Charge(void* block) {
    const size_t size = block != nullptr ? system_.xSize(block) : 0;
    return size >= kLarge ? size : 0;
  }
  static void* Add(void* block) {
    if (const size_t charge = Charge(block)) used_ += charge;
    return block;
  }
  static void Remove(size_t charge) {
    if (charge != 0) used_ -= charge;
  }

  static inline sqlite3_mem_methods system_;
  static inline size_t limit_ = 0;
  static inline std::atomic<size_t> used_ = 0;
};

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
    return kCannotOpen("SQLite is ", EngineVersion(), "; Inkwell needs 3.51.3 or newer");
  }
  static std::once_flag once;
  std::call_once(once, [&] {
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    sqlite3_config(SQLITE_CONFIG_URI, 0);
    // Keeps the undo log of an ordinary request out of a temporary file.
    sqlite3_config(SQLITE_CONFIG_STMTJRNL_SPILL, static_cast<int>(120 * kKiB));
    LargeBlockLimit::Install(settings.max_sql_memory);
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
