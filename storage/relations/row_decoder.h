#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "base/row_wire.h"
#include "inkwell/v1/relation.pb.h"
#include "storage/relations/layout.h"
#include "storage/sqlite/statement.h"

namespace inkwell::storage::relations {

// Checks the current row of a statement against its layout, and gives it the form of a result.
class RowDecoder {
 public:
  // Both must outlive it.
  RowDecoder(const Layout& layout, const Statement& statement, size_t max_row_size)
      : layout_(layout), statement_(statement), max_row_size_(max_row_size) {}

  void DescribeColumns(v1::RunRelationResponse& header) const;
  absl::Status WriteRow(RowWriter& rows);
  absl::StatusOr<v1::Row> SortKeys() const;

 private:
  const Codec& codec(int column) const { return layout_.statement.columns[column]; }
  absl::Status Decode(int column, const Cell& cell, v1::Value& value) const;
  absl::Status Broken(int column, std::string_view how) const;
  absl::StatusOr<bool> IsPresent(int column);
  absl::Status WriteField(const Layout::ResultField& field, RowWriter& rows);
  absl::Status WriteSourceRow(const Layout::SourceRow& source, RowWriter& rows);

  const Layout& layout_;
  const Statement& statement_;
  const size_t max_row_size_;
  v1::Value scratch_;
};

}  // namespace inkwell::storage::relations
