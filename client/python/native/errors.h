#pragma once

#include <absl/status/statusor.h>
#include <nanobind/nanobind.h>

#include <string_view>
#include <utility>

#include "base/error.h"

namespace inkwell::python {

namespace nb = nanobind;

inline constexpr ErrorKind kBadValue{absl::StatusCode::kInvalidArgument, "INVALID_VALUE"};
inline constexpr ErrorKind kBadBinding{absl::StatusCode::kInvalidArgument, "INVALID_BINDING"};
inline constexpr ErrorKind kBadRequest{absl::StatusCode::kInvalidArgument, "INVALID_REQUEST"};

// An instance of the class that inkwell/errors.py chooses.
nb::object ExceptionOf(const v1::Error& error);

[[noreturn]] void Raise(const absl::Status& failure);

template <typename T>
T ValueOrRaise(absl::StatusOr<T> outcome) {
  if (!outcome.ok()) Raise(outcome.status());
  return *std::move(outcome);
}

// Takes the new reference that a function of Python's C API gives, or throws its error.
inline nb::object Checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

inline nb::object StringOf(std::string_view utf8) {
  return Checked(PyUnicode_FromStringAndSize(utf8.data(), static_cast<Py_ssize_t>(utf8.size())));
}

// It lives as long as `string`.
inline std::string_view Utf8Of(nb::handle string) {
  Py_ssize_t size = 0;
  const char* const data = PyUnicode_AsUTF8AndSize(string.ptr(), &size);
  if (data == nullptr) throw nb::python_error();
  return {data, static_cast<size_t>(size)};
}

}  // namespace inkwell::python
