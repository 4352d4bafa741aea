#pragma once

#include <memory>

#include "client/python/native/arrow_table.h"
#include "client/python/native/errors.h"

namespace inkwell::python {

// The capsule that `__arrow_c_stream__` returns. Its arrays share the table's memory.
nb::capsule ExportArrowStream(std::shared_ptr<const ArrowTable> table);

}  // namespace inkwell::python
