#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/row_packer.h"
#include "base/row_wire.h"
#include "inkwell/v1/database.pb.h"
#include "storage/sql/batch_rows.h"
#include "storage/sql/binder.h"
#include "storage/sql/slow_log.h"
#include "storage/sql/template_store.h"
#include "storage/sqlite/connection.h"
#include "storage/sqlite/table_scan.h"

namespace inkwell::storage {

using Columns = google::protobuf::RepeatedPtrField<v1::Column>;

// A user's SQL or template, compiled.
struct Source {
  static absl::StatusOr<Source> Compile(Connection& connection, const v1::Statement& request);

  std::shared_ptr<const StoredTemplate> stored;  // Null for plain SQL.
  Statement statement;
};

// `codecs` is empty, or what MatchColumns gave.
void DescribeColumns(const Statement& statement, std::span<const Codec* const> codecs,
                     Columns& columns, bool with_origins = true);

absl::Status CheckMayWrite(const Connection& connection);

// `rows` is how many a write has changed or a read has returned: so far, unless `finished`.
absl::Status CheckRowCount(const v1::Expectation& expect, bool writes, uint64_t rows,
                           bool finished);

// One execution of a v1::Statement, row by row, over all rows of its batch. The request and the
// connection must outlive it.
class Cursor {
 public:
  Cursor(Connection& connection, const v1::Statement& request, Source source);
  Cursor(const Cursor&) = delete;
  ~Cursor() { timer_.set_rows(traits().writes ? rows_changed_ : rows_returned_); }

  // Checks and binds, and may run rows of a batch. `earlier` holds the results that the bindings
  // may refer to.
  absl::Status Open(std::span<const v1::StatementResult* const> earlier = {});

  // Whether there is a row. Fails if the expectation does, or a contract names no column.
  absl::StatusOr<bool> Next();

  // After the first Next.
  void ReadColumns(Columns& columns, bool with_origins = true) const {
    DescribeColumns(source_.statement, codecs_, columns, with_origins);
  }

  // Adds the current row to `row`, and says about how many bytes it has: at least a quarter of
  // its encoded size.
  absl::StatusOr<size_t> ReadRow(v1::Row& row) const;
  // The same for a RowWriter or a RowPacker.
  absl::Status WriteRow(RowWriter& rows);
  absl::Status WriteRow(RowPacker& rows);
  // After that, adds the rows that are at hand, if any, and moves to the last of them. They come
  // from one page of the file.
  absl::Status WriteRowsAhead(RowPacker& rows);

  SlowStatementTimer& timer() { return timer_; }
  const Traits& traits() const { return source_.statement.traits(); }
  uint64_t rows_changed() const { return rows_changed_; }
  std::optional<int64_t> last_insert_rowid() const { return last_insert_rowid_; }

 private:
  absl::StatusOr<bool> Step();

  [[gnu::always_inline]] Cell cell(int index) const {
    return scan_ ? scan_->cell(index) : source_.statement.cell(index);
  }
  std::span<const Codec> template_codecs() const;
  absl::Status DecodeColumn(int index, const Cell& cell, v1::Value& value) const;
  const Codec* CodecOf(int index) const { return codecs_.empty() ? nullptr : codecs_[index]; }
  template <typename Rows>
  absl::Status WriteValues(Rows& rows);
  absl::Status TryBulkInsert();
  absl::Status BindBatchRow();
  absl::Status InBatchRow(const absl::Status& status) const;
  absl::Status CheckExpectation(bool finished) const;

  Connection& connection_;
  const v1::Statement& request_;
  Source source_;
  SlowStatementTimer timer_;
  std::unique_ptr<TableScan> scan_;  // While it gives the rows in place of the statement.
  Binder binder_;
  BatchRows batch_;
  const bool runs_;  // False for an empty batch.
  std::vector<Codec> request_codecs_;
  std::vector<const Codec*> codecs_;  // By column; empty without contracts.
  bool must_match_columns_ = false;   // The first step may compile again, so it is done after that.
  v1::Value scratch_;
  int batch_row_ = 0;
  bool running_ = false;
  uint64_t rows_returned_ = 0;
  uint64_t rows_changed_ = 0;
  std::optional<int64_t> last_insert_rowid_;
};

}  // namespace inkwell::storage
