#pragma once

#include <absl/status/statusor.h>

#include "base/row_packer.h"
#include "storage/sql/cursor.h"

namespace inkwell::storage {

// Puts rows into a result, in the form that their statement asks for.
class RowCollector {
 public:
  RowCollector(Cursor& cursor, bool packed, v1::StatementResult& result)
      : cursor_(cursor), packed_(packed), result_(result) {}

  // Takes the cursor's row, and maybe some that follow it. Says about how many bytes they have: at
  // least a quarter of their encoded size.
  absl::StatusOr<size_t> Add() {
    if (!packed_) return cursor_.ReadRow(*result_.add_rows());
    const size_t before = packer_.size();
    ABSL_RETURN_IF_ERROR(cursor_.WriteRow(packer_));
    ABSL_RETURN_IF_ERROR(cursor_.WriteRowsAhead(packer_));
    return packer_.size() - before;
  }

  // Call it last.
  void Finish() {
    const int count = packer_.count();
    if (count > 0) std::move(packer_).Pack(count, *result_.mutable_packed_rows());
  }

 private:
  Cursor& cursor_;
  const bool packed_;
  v1::StatementResult& result_;
  RowPacker packer_;
};

}  // namespace inkwell::storage
