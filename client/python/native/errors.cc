#include "client/python/native/errors.h"

namespace inkwell::python {

nb::object ExceptionOf(const v1::Error& error) {
  const nb::dict metadata;
  for (const auto& [key, value] : error.metadata()) metadata[StringOf(key)] = StringOf(value);
  return nb::module_::import_("inkwell.errors")
      .attr("error_of")(StringOf(error.reason()), StringOf(error.message()), error.code(),
                        error.sqlite_code(), metadata);
}

void Raise(const absl::Status& failure) {
  const nb::object exception = ExceptionOf(ToError(failure));
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
  throw nb::python_error();
}

}  // namespace inkwell::python
