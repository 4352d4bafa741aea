#include "storage/engine/rest.h"

#include <malloc.h>
#include <sqlite3.h>

#include <mutex>

namespace inkwell::storage {

void Rest(Connection* connection) {
  if (connection != nullptr) {
    int hits = 0;
    int unused = 0;
    sqlite3_db_status(connection->handle(), SQLITE_DBSTATUS_CACHE_HIT, &hits, &unused,
                      /*resetFlg=*/1);
    if (hits == 0) sqlite3_db_release_memory(connection->handle());
  }
  // The first call sets glibc's heap up if a sanitizer has left it unused, so it must be alone.
  static std::once_flag first;
  std::call_once(first, malloc_trim, 0);
  malloc_trim(0);
}

}  // namespace inkwell::storage
