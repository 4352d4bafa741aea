#include "storage/sqlite/new_values.h"

#include "storage/errors.h"
#include "storage/exact/sql_values.h"
#include "storage/exactness/parameter_rule.h"

namespace inkwell::storage {

NewValueCheck::NewValueCheck(sqlite3* connection,
                             std::span<const exactness::ColumnType* const> columns)
    : connection_(connection), columns_(columns) {
  const auto before_change = [](void* context, sqlite3*, int change, const char*, const char* table,
                                sqlite3_int64, sqlite3_int64) {
    auto& self = *static_cast<NewValueCheck*>(context);
    for (const exactness::ColumnType* column : self.columns_) {
      if (change == SQLITE_DELETE || !self.status_.ok()) return;
      if (sqlite3_stricmp(column->table.c_str(), table) == 0) self.status_ = self.Check(*column);
    }
  };
  sqlite3_preupdate_hook(connection, before_change, this);
}

NewValueCheck::~NewValueCheck() { sqlite3_preupdate_hook(connection_, nullptr, nullptr); }

absl::Status NewValueCheck::Check(const exactness::ColumnType& column) const {
  sqlite3_value* value = nullptr;
  if (sqlite3_preupdate_new(connection_, column.index, &value) != SQLITE_OK) {
    return kOutOfMemory("there is no memory to check a new value");
  }
  if (IsNull(value)) return absl::OkStatus();
  const absl::Status form = sqlite3_value_type(value) == SQLITE_BLOB
                                ? kInvalidValue("it is exact, and takes no BLOB")
                                : exactness::CheckForm(column.exact, TextOf(value));
  return form.ok() ? form : WithContext(form, "the column " + column.FullName());
}

}  // namespace inkwell::storage
