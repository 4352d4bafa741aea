#include "storage/sqlite/loading.h"

#include <absl/strings/ascii.h>
#include <sqlite3.h>

#include "storage/sqlite/connection.h"

namespace inkwell::storage {

absl::StatusOr<std::unique_ptr<Loading>> Loading::Begin(Connection& connection) {
  std::unique_ptr<Loading> loading(new Loading(connection));
  ABSL_ASSIGN_OR_RETURN(
      Statement names,
      connection.Query("SELECT lower(name) FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*'"));
  ABSL_RETURN_IF_ERROR(names.ForEachRow([&] { loading->old_names_.emplace(names.bytes(0)); }));
  connection.authorizer_.loading = loading.get();
  connection.cache_.DropUsersPrograms();
  sqlite3_db_config(connection.handle(), SQLITE_DBCONFIG_DEFENSIVE, 0, nullptr);
  return loading;
}

Loading::~Loading() {
  sqlite3_db_config(connection_.handle(), SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  connection_.authorizer_.loading = nullptr;
  connection_.cache_.DropUsersPrograms();
  connection_.ForgetDefinitions();
  // A virtual table may remember what its shadow tables held when it made them.
  connection_.Control("PRAGMA writable_schema = RESET").IgnoreError();
}

std::optional<std::string> Loading::RefusalToChange(std::string_view name) const {
  if (!old_names_.contains(absl::AsciiStrToLower(name))) return std::nullopt;
  return absl::StrCat(name, " is in the database already, and a load only adds to it");
}

}  // namespace inkwell::storage
