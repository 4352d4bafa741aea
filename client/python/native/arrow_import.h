#pragma once

#include <functional>
#include <string>
#include <vector>

#include "client/python/native/arrow.h"
#include "client/python/native/batches.h"

namespace inkwell::python {

// From an object that has `__arrow_c_stream__`, such as a data frame.
class ArrowBatches final : public Batches {
 public:
  // Adds the value at an index of the array's buffers.
  using ValueAdder = std::function<void(const arrow::Array&, int64_t, RowPacker&)>;

  explicit ArrowBatches(nb::handle source);

  std::vector<std::string> names() const;

 private:
  bool AddRow(RowPacker& rows) override;
  void Check(int code);

  arrow::Owned<arrow::Stream> stream_;
  arrow::Owned<arrow::Schema> schema_;
  arrow::Owned<arrow::Array> chunk_;
  std::vector<ValueAdder> adders_;
  int64_t next_row_ = 0;
};

}  // namespace inkwell::python
