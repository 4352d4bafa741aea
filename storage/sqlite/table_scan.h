// A short cut for a statement that only lists a whole table. SQLite still finds and reads each leaf
// page, in the statement's snapshot. Its rows are then decoded here, without a step for each.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <optional>
#include <vector>

#include "storage/sqlite/connection.h"
#include "storage/sqlite/table_leaf.h"

namespace inkwell::storage {

// From the first leaf that TableLeaf refuses on, it leaves the rows to SQLite.
class TableScan {
 public:
  // Call this right after the first step of `statement` has given a row. The scan is on that row,
  // and takes the place of the statement, which must outlive it. Null if the short cut does not
  // apply.
  static absl::StatusOr<std::unique_ptr<TableScan>> For(Connection& connection,
                                                        Statement& statement);

  TableScan(Connection& connection, Statement& statement, Statement rowids)
      : connection_(connection),
        statement_(statement),
        rowids_(std::move(rowids)),
        leaf_(*statement.scanned_fields()) {}
  TableScan(const TableScan&) = delete;

  // These two are as those of Statement.
  absl::StatusOr<bool> Step() {
    if (stepped_ != nullptr) return stepped_->Step();
    if (++row_ < std::ssize(leaf_.rowids())) return true;
    return StepToNextLeaf();
  }
  [[gnu::always_inline]] Cell cell(int index) const {
    return stepped_ != nullptr ? stepped_->cell(index) : leaf_.columns()[index][row_];
  }

  // The leaf of the current row, whose later rows can be read before their turn. Null once SQLite
  // has taken over, and the other three are then of no use.
  const TableLeaf* leaf() const { return stepped_ == nullptr ? &leaf_ : nullptr; }
  int row() const { return row_; }
  int rows_ahead() const { return static_cast<int>(leaf_.rowids().size()) - row_ - 1; }
  void SkipRowsAhead() { row_ += rows_ahead(); }

 private:
  absl::StatusOr<bool> StepToNextLeaf();
  absl::StatusOr<bool> SeekOnLeaf(int64_t least_rowid);
  bool OpenFetchedLeaf();
  absl::StatusOr<bool> HandOverAfter(int64_t rowid);
  absl::StatusOr<bool> HandOver(Statement& statement, uint64_t steps);

  Connection& connection_;
  Statement& statement_;  // It stays on the first row, and so holds the snapshot.
  Statement rowids_;      // It reads no pages but those of the tree.
  TableLeaf leaf_;
  unsigned leaf_number_ = 0;
  int row_ = 0;
  uint64_t rows_of_past_leaves_ = 0;
  std::optional<Statement> rest_;
  Statement* stepped_ = nullptr;  // What gives the rows once SQLite has taken over.
};

}  // namespace inkwell::storage
