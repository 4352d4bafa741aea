#pragma once

#include "base/row_packer.h"
#include "client/python/native/errors.h"
#include "inkwell/v1/statement.pb.h"

namespace inkwell::python {

// Packs the rows of a source into batches that each fit a socket's buffer.
class Batches {
 public:
  virtual ~Batches() = default;

  // Packs the next batch, and gives its number of rows.
  int Fill();
  // Whether the source has no rows beyond that batch.
  bool exhausted() const { return exhausted_; }

  void MoveTo(v1::Statement& statement);

 private:
  // Adds the values of one row. False if there is none.
  virtual bool AddRow(RowPacker& rows) = 0;

  RowPacker rows_;
  bool exhausted_ = false;
};

// From an iterable of sequences, or of mappings that have the given names.
class ObjectBatches final : public Batches {
 public:
  ObjectBatches(nb::handle rows, nb::tuple names)
      : rows_(nb::iter(rows)), names_(std::move(names)) {}

 private:
  bool AddRow(RowPacker& rows) override;

  const nb::object rows_;
  const nb::tuple names_;
  v1::Value value_;
  int64_t row_ = -1;
  int width_ = -1;
};

}  // namespace inkwell::python
