// A short cut for a statement that only lists a whole table. SQLite still finds and reads each leaf
// page, in the statement's snapshot. Its rows are then decoded here, without a step for each.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <vector>

#include "storage/sqlite/connection.h"
#include "storage/sqlite/table_leaf.h"

namespace inkwell::storage {

class TableScan {
 public:
  enum class Found {
    kRow,
    kEnd,
    kDoubt,  // Only the statement itself can tell how it goes on from here.
  };

  // Call this right after the first step of `statement` has given a row. The scan is on that row,
  // and the statement must stay there while it lasts. Null if the short cut does not apply.
  static absl::StatusOr<std::unique_ptr<TableScan>> For(Connection& connection,
                                                        Statement& statement);

  TableScan(Statement rowids, std::vector<StoredField> fields)
      : rowids_(std::move(rowids)), leaf_(std::move(fields)) {}

  // Only after kRow.
  absl::StatusOr<Found> Next() {
    if (++row_ < std::ssize(leaf_.rowids())) return Found::kRow;
    return NextLeaf();
  }

  // The current row is one of a leaf, whose later rows can be read before their turn.
  const TableLeaf& leaf() const { return leaf_; }
  int row() const { return row_; }
  int rows_ahead() const { return static_cast<int>(leaf_.rowids().size()) - row_ - 1; }
  void SkipRowsAhead() { row_ += rows_ahead(); }

 private:
  absl::StatusOr<Found> NextLeaf();
  absl::StatusOr<bool> SeekOnLeaf(int64_t least_rowid);
  bool OpenFetchedLeaf();

  Statement rowids_;  // Those of the table from ?1 on. It reads no pages but those of the tree.
  TableLeaf leaf_;
  unsigned leaf_number_ = 0;
  int row_ = 0;
};

}  // namespace inkwell::storage
