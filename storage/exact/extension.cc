// The loadable extension. This file comes first in its translation unit, so that the calls of all
// the others go to the SQLite of the program that loads it.
#include <sqlite3ext.h>
SQLITE_EXTENSION_INIT1

#include "storage/exact/exact_sql.h"

// NOLINTNEXTLINE(readability-identifier-naming): SQLite looks for this name.
extern "C" int sqlite3_extension_init(sqlite3* connection, char** /*error*/,
                                      const sqlite3_api_routines* routines) {
  SQLITE_EXTENSION_INIT2(routines);
  // The sqlite3 shell has decimals of its own, with which it may have built an index.
  sqlite3_stmt* probe = nullptr;
  const bool has_own =
      sqlite3_prepare_v2(connection, "SELECT decimal_add(1, 1)", -1, &probe, nullptr) == SQLITE_OK;
  sqlite3_finalize(probe);
  using inkwell::storage::ExactNames;
  return inkwell::storage::AddExactSql(connection, has_own ? ExactNames::kOurs : ExactNames::kAll);
}
