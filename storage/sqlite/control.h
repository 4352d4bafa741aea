#pragma once

#include <absl/status/status.h>

#include <optional>
#include <string>
#include <string_view>

namespace inkwell::storage {

// What a statement asks of the connection that its author takes to be their own. Ours are shared,
// so SQL sessions and migrations act on it, and SQLite never sees it.
struct Control {
  enum class Kind {
    kNone,  // An ordinary statement.
    kBegin,
    kBeginRead,
    kCommit,
    kRollback,
    kSavepoint,
    kRelease,
    kRollbackTo,
    kLoad,  // See loading.h.
    kForeignKeys,
    kDeferForeignKeys,
    // How a dump of sqlite3 makes sqlite_sequence, which SQL may not create.
    kWritableSchema,
    kCreateSequenceTable,
  };

  // `sql` is one statement.
  static Control Parse(std::string_view sql);

  // Outside a transaction.
  bool begins() const {
    return kind == Kind::kBegin || kind == Kind::kBeginRead || kind == Kind::kSavepoint;
  }

  // It acts on the session alone, if on anything.
  bool is_setting() const { return kind >= Kind::kForeignKeys; }

  bool is_switch() const { return kind == Kind::kForeignKeys || kind == Kind::kDeferForeignKeys; }
  bool reads_switch() const { return is_switch() && !value; }

  Kind kind = Kind::kNone;
  absl::Status mistake;
  std::string savepoint;      // In lower case.
  std::optional<bool> value;  // Of a PRAGMA; nothing if it only asks.
};

}  // namespace inkwell::storage
