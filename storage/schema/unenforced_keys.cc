#include "storage/schema/unenforced_keys.h"

#include <sqlite3.h>

#include <optional>

#include "storage/schema/removal.h"

namespace inkwell::storage {

UnenforcedKeys::UnenforcedKeys(Connection& connection) : connection_(connection) {
  sqlite3_db_config(connection_.handle(), SQLITE_DBCONFIG_ENABLE_FKEY, -1, &were_enforced_);
  sqlite3_db_config(connection_.handle(), SQLITE_DBCONFIG_ENABLE_FKEY, 0, nullptr);
}

UnenforcedKeys::~UnenforcedKeys() {
  sqlite3_db_config(connection_.handle(), SQLITE_DBCONFIG_ENABLE_FKEY, were_enforced_, nullptr);
}

absl::Status WithoutForeignKeys(Connection& connection, absl::FunctionRef<absl::Status()> run) {
  const UnenforcedKeys unenforced(connection);
  return run();
}

absl::StatusOr<Statement> PrepareForGuard(Connection& connection, std::string_view sql) {
  absl::StatusOr<Statement> enforced = connection.Prepare(sql, Trust::kUser);
  if (enforced.ok() || !kInvalidSql.Is(enforced.status())) return enforced;
  const std::optional<Removal> removal = RemovalBy(sql);
  if (!removal || !removal->drops_table()) return enforced;
  std::optional<Statement> unenforced;
  ABSL_RETURN_IF_ERROR(WithoutForeignKeys(connection, [&]() -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(Statement drop, connection.PrepareAfresh(sql, Trust::kUser));
    unenforced.emplace(std::move(drop));
    return absl::OkStatus();
  }));
  return *std::move(unenforced);
}

}  // namespace inkwell::storage
