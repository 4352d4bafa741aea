// Messages as Python's own types, so that the driver needs no protobuf package. A message or a map
// is a dict, a repeated field a list, and an enum its name in small letters without the prefix. A
// Value is the object that it stands for, a Row a tuple, and PackedRows a list of tuples.
#pragma once

#include <google/protobuf/message.h>

#include "client/python/native/errors.h"

namespace inkwell::python {

// None leaves a field unset, unless that is a Value.
void SetMessage(nb::handle fields, google::protobuf::Message& message);

// An optional field that is unset is None.
nb::object FieldsOf(const google::protobuf::Message& message);

}  // namespace inkwell::python
