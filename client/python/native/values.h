// Python's objects as Inkwell's values, and back. docs/guides/python.md has the table.
#pragma once

#include "client/python/native/errors.h"
#include "inkwell/v1/value.pb.h"

namespace inkwell::python {

// Call it once, before the rest.
void ImportValueTypes();

void SetValue(nb::handle object, v1::Value& value);

nb::object ObjectOf(const v1::Value& value);

// A tuple for each row.
nb::object TuplesOf(const v1::PackedRows& rows);

}  // namespace inkwell::python
