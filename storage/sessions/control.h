#pragma once

#include <absl/status/status.h>

#include <optional>
#include <string>
#include <string_view>

namespace inkwell::storage {

// What a statement asks of its SQL session. SQLite never sees such a statement, since the
// connection that it would act on is shared.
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
    kForeignKeys,
    kDeferForeignKeys,
    kNothing,  // What a dump of sqlite3 says in order to make a table that SQLite makes itself.
  };

  // `sql` is one statement.
  static Control Parse(std::string_view sql);

  // Outside a transaction.
  bool begins() const {
    return kind == Kind::kBegin || kind == Kind::kBeginRead || kind == Kind::kSavepoint;
  }

  Kind kind = Kind::kNone;
  absl::Status mistake;
  std::string savepoint;      // In lower case.
  std::optional<bool> value;  // Of a PRAGMA; nothing if it only asks.
};

}  // namespace inkwell::storage
