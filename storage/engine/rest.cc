#include "storage/engine/rest.h"

#include <malloc.h>
#include <sqlite3.h>

namespace inkwell::storage {

void Rest(Connection* connection) {
  if (connection != nullptr) {
    int hits = 0;
    int unused = 0;
    sqlite3_db_status(connection->handle(), SQLITE_DBSTATUS_CACHE_HIT, &hits, &unused,
                      /*resetFlg=*/1);
    if (hits == 0) sqlite3_db_release_memory(connection->handle());
  }
  malloc_trim(0);
}

}  // namespace inkwell::storage
