#pragma once

#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// Gives the system the memory that this thread has freed, and the page cache of `connection` if
// that has not been used since the last call. `connection` may be null.
void Rest(Connection* connection);

}  // namespace inkwell::storage
