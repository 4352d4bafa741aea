#include "client/python/native/batches.h"

#include <utility>

#include "client/python/native/values.h"

namespace inkwell::python {

int Batches::Fill() {
  constexpr size_t kBatchBytes = 160 << 10;
  while (!exhausted_ && rows_.size() < kBatchBytes) {
    rows_.BeginRow();
    exhausted_ = !AddRow(rows_);
    if (!exhausted_) rows_.EndRow();
  }
  return rows_.count();
}

void Batches::MoveTo(v1::Statement& statement) {
  const int count = rows_.count();
  std::exchange(rows_, {}).Pack(count, *statement.mutable_packed_batch());
}

bool ObjectBatches::AddRow(RowPacker& rows) {
  const nb::object row = nb::steal(PyIter_Next(rows_.ptr()));
  if (!row.is_valid()) return PyErr_Occurred() == nullptr ? false : throw nb::python_error();
  ++row_;
  int width = 0;
  const auto add = [&](nb::handle object) {
    SetValue(object, value_);
    rows.Add(value_);
    ++width;
  };
  if (nb::isinstance<nb::tuple>(row)) {
    for (const nb::handle object : nb::borrow<nb::tuple>(row)) add(object);
  } else if (nb::isinstance<nb::list>(row) || !nb::hasattr(row, "items")) {
    for (const nb::handle object : row) add(object);
  } else {
    for (const nb::handle name : names_) {
      if (PySequence_Contains(row.ptr(), name.ptr()) != 1) {
        Raise(kBadBinding("row ", row_, " has no value for :", Utf8Of(name)));
      }
      add(nb::object(row[name]));
    }
  }
  if (const int before = std::exchange(width_, width); row_ > 0 && before != width) {
    Raise(kBadBinding("row ", row_, " has ", width, " values, and those before it ", before));
  }
  return true;
}

}  // namespace inkwell::python
