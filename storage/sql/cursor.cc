#include "storage/sql/cursor.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/column_filler.h"
#include "base/text.h"
#include "storage/entities/statement.h"
#include "storage/scalars/decimal.h"
#include "storage/schema/unenforced_keys.h"
#include "storage/sql/bulk_insert.h"
#include "storage/sql/contracts.h"
#include "storage/sql/page.h"
#include "storage/sqlite/request_counters.h"
#include "storage/sqlite/row_feed.h"

namespace inkwell::storage {
namespace {

// For fewer, looking at the table and compiling cost more than they save.
constexpr int kRowsForBulkInsert = 250;

// For most texts of a scan, this spares a call that takes longer.
[[gnu::always_inline]] inline bool IsShortAscii(std::string_view text) {
  constexpr size_t kShort = 12;
  return text.size() <= kShort && std::ranges::all_of(text, absl::ascii_isascii);
}

// False, with nothing written, for malformed text.
[[gnu::always_inline]] inline bool WriteStorageClass(const Cell& cell, auto& rows) {
  if (const auto* integer = std::get_if<int64_t>(&cell)) {
    rows.AddInteger(*integer);
  } else if (const auto* text = std::get_if<std::string_view>(&cell)) {
    if (!IsShortAscii(*text) && !IsUtf8(*text)) return false;
    rows.AddText(*text);
  } else if (const auto* real = std::get_if<double>(&cell)) {
    rows.AddReal(*real);
  } else if (const auto* blob = std::get_if<BlobView>(&cell)) {
    rows.AddBlob(blob->bytes);
  } else {
    rows.AddNull();
  }
  return true;
}

// False, with nothing written, if the cell needs decoding. `codec` may be null.
[[gnu::always_inline]] inline bool WriteAsStored(const Codec* codec, const Cell& cell, auto& rows) {
  if (codec == nullptr) return WriteStorageClass(cell, rows);
  const auto* text = std::get_if<std::string_view>(&cell);
  if (!codec->is_decimal() || text == nullptr || !Decimal::IsShortAndStored(*text)) return false;
  rows.AddDecimal(*text);
  return true;
}

}  // namespace

absl::StatusOr<Source> Source::Compile(Connection& connection, const v1::Statement& request) {
  std::shared_ptr<const StoredTemplate> stored;
  if (request.has_template_name()) {
    ABSL_ASSIGN_OR_RETURN(stored, GetTemplate(connection, request.template_name()));
  } else if (IsEntityStatement(request)) {
    return kInvalidRequest(
        "Query and Describe take only SQL or a template; send an entity operation to Execute or "
        "Transact");
  } else if (!request.has_sql()) {
    return kInvalidRequest("the statement needs `sql` or `template_name`");
  }
  const std::string_view sql = stored ? stored->definition.sql() : request.sql();
  // Only running a cached statement shows that the schema has changed under it.
  ABSL_ASSIGN_OR_RETURN(Statement statement, HasEmptyBatch(request)
                                                 ? connection.PrepareAfresh(sql, Trust::kUser)
                                                 : PrepareForGuard(connection, sql));
  return Source{std::move(stored), std::move(statement)};
}

void DescribeColumns(const Statement& statement, std::span<const Codec* const> codecs,
                     Columns& columns, bool with_origins) {
  for (size_t i = 0; const ColumnDescription& description : statement.columns()) {
    v1::Column& column = *columns.Add();
    column.set_name(description.name);
    if (!description.declared_type.empty()) column.set_declared_type(description.declared_type);
    if (with_origins && !description.table.empty()) {
      column.set_table(description.table);
      column.set_origin(description.origin);
    }
    if (!codecs.empty() && codecs[i] != nullptr) column.set_kind(codecs[i]->kind());
    ++i;
  }
}

absl::Status CheckMayWrite(const Connection& connection) {
  if (!connection.read_only()) return absl::OkStatus();
  return kWriteInRead(
      "the statement writes, but was sent as a read; use Execute without `read_only`, or a write "
      "transaction");
}

absl::Status CheckRowCount(const v1::Expectation& expect, bool writes, uint64_t rows,
                           bool finished) {
  const bool too_few = finished && rows < expect.min_rows();
  const bool too_many = expect.has_max_rows() && rows > expect.max_rows();
  if (!too_few && !too_many) return absl::OkStatus();
  const bool exact = expect.has_max_rows() && expect.min_rows() == expect.max_rows();
  return kExpectationFailed("rows ", writes ? "changed: " : "returned: ", rows,
                            finished ? "" : " or more", "; expected: ",
                            exact     ? ""
                            : too_few ? "at least "
                                      : "at most ",
                            too_few ? expect.min_rows() : expect.max_rows());
}

Cursor::Cursor(Connection& connection, const v1::Statement& request, Source source)
    : connection_(connection),
      request_(request),
      source_(std::move(source)),
      timer_(connection.settings(), request.template_name(), source_.statement),
      binder_(source_.statement),
      batch_(request),
      runs_(!HasEmptyBatch(request)) {}

absl::Status Cursor::Open(std::span<const v1::StatementResult* const> earlier) {
  if (traits().writes) {
    ABSL_RETURN_IF_ERROR(CheckMayWrite(connection_));
  }
  if (traits().changes_schema && !connection_.may_change_schema()) {
    return kRoleTooLow("changing the schema needs the role admin");
  }
  if (!request_.columns().empty()) {
    ABSL_ASSIGN_OR_RETURN(request_codecs_, MakeCodecs("column", request_.columns()));
  }
  const exactness::Verdict* const verdict = source_.statement.verdict();
  must_match_columns_ = !request_codecs_.empty() || !template_codecs().empty() ||
                        (verdict != nullptr && !verdict->results.empty());
  const bool named = !request_.bindings().empty();
  const bool positional = !request_.args().empty();
  const bool batch = HasBatch(request_);
  if (positional && (named || batch)) {
    return kInvalidBinding("`args` cannot go with `bindings` or `batch`");
  }
  if (source_.stored) {
    ABSL_RETURN_IF_ERROR(binder_.Capture(*source_.stored));
  }
  if (batch) {
    ABSL_RETURN_IF_ERROR(batch_.Check());
    ABSL_RETURN_IF_ERROR(binder_.BindSomeByName(request_.bindings(), earlier));
  }
  if (!runs_) return absl::OkStatus();
  if (batch_.size() >= kRowsForBulkInsert && !binder_.has_claimed() && !must_match_columns_) {
    ABSL_RETURN_IF_ERROR(TryBulkInsert());
  }
  if (batch) return BindBatchRow();
  return positional ? binder_.BindByPosition(request_.args())
                    : binder_.BindByName(request_.bindings(), earlier);
}

std::span<const Codec> Cursor::template_codecs() const {
  return source_.stored ? source_.stored->columns : std::span<const Codec>();
}

// The last row is left to Next, so that the counters end as they would row by row. So are the rows
// from one with an oversized value on, since only binding it names the parameter.
absl::Status Cursor::TryBulkInsert() {
  ABSL_ASSIGN_OR_RETURN(std::optional<Statement> bulk, BulkFormOf(connection_, source_.statement));
  if (!bulk) return absl::OkStatus();
  const auto is_oversized = [limit = connection_.settings().max_value_size](const Cell& cell) {
    return ContentOf(cell).size() > limit;
  };
  int taken = 0;
  const auto next_row = [&]() -> absl::StatusOr<std::span<const Cell>> {
    batch_row_ = taken++;
    if (taken == batch_.size()) return std::span<const Cell>();
    ABSL_ASSIGN_OR_RETURN(const std::span<const Cell> row, batch_.Encode(batch_row_, binder_));
    return std::ranges::any_of(row, is_oversized) ? std::span<const Cell>() : row;
  };
  connection_.Local<RequestCounters>().BeginStatement();
  const absl::Status status = connection_.Local<RowFeed>().Feed(next_row, *bulk);
  rows_changed_ += connection_.Local<RequestCounters>().EndStatement().rows_changed;
  timer_.NoteFailure(status);
  return InBatchRow(status);
}

absl::Status Cursor::BindBatchRow() {
  return InBatchRow(binder_.BindByPosition(batch_.Row(batch_row_)));
}

absl::Status Cursor::InBatchRow(const absl::Status& status) const {
  if (status.ok() || batch_.size() == 0) return status;
  return WithMetadata(WithContext(status, absl::StrCat("batch row ", batch_row_)), "batch_row",
                      batch_row_);
}

[[gnu::always_inline]] inline absl::StatusOr<bool> Cursor::Step() {
  absl::StatusOr<bool> stepped = scan_ ? scan_->Step() : source_.statement.Step();
  if (!stepped.value_or(false)) {
    if (std::exchange(scan_, nullptr)) source_.statement.Reset();
  } else if (rows_returned_ == 0 && !request_.has_expect()) {
    ABSL_ASSIGN_OR_RETURN(scan_, TableScan::For(connection_, source_.statement));
  }
  return stepped;
}

absl::StatusOr<bool> Cursor::Next() {
  const bool changes_rows = traits().writes && !traits().changes_schema;
  while (true) {
    if (changes_rows && !running_) connection_.Local<RequestCounters>().BeginStatement();
    const absl::StatusOr<bool> stepped = runs_ ? Step() : false;
    running_ = stepped.value_or(false);
    if (changes_rows && stepped.ok()) {
      ABSL_RETURN_IF_ERROR(source_.statement.CheckEntityTokens());
    }
    if (must_match_columns_ && stepped.ok()) {
      must_match_columns_ = false;
      ABSL_ASSIGN_OR_RETURN(codecs_,
                            MatchColumns(source_.statement, template_codecs(), request_codecs_));
    }
    if (running_) {
      ++rows_returned_;
      if (request_.has_expect()) {
        ABSL_RETURN_IF_ERROR(CheckExpectation(/*finished=*/false));
      }
      return true;
    }
    if (changes_rows) {
      const auto effect = connection_.Local<RequestCounters>().EndStatement();
      rows_changed_ += effect.rows_changed;
      if (effect.inserted_rowid) last_insert_rowid_ = effect.inserted_rowid;
    }
    if (!stepped.ok()) {
      timer_.NoteFailure(stepped.status());
      return InBatchRow(stepped.status());
    }
    if (++batch_row_ >= batch_.size()) break;
    source_.statement.Reset();
    ABSL_RETURN_IF_ERROR(BindBatchRow());
  }
  ABSL_RETURN_IF_ERROR(CheckExpectation(/*finished=*/true));
  return false;
}

absl::Status Cursor::CheckExpectation(bool finished) const {
  if (!request_.has_expect()) return absl::OkStatus();
  const bool writes = traits().writes;
  return CheckRowCount(request_.expect(), writes, writes ? rows_changed_ : rows_returned_,
                       finished);
}

absl::StatusOr<size_t> Cursor::ReadRow(v1::Row& row) const {
  constexpr size_t kOverhead = 4;
  const int count = source_.statement.column_count();
  const size_t limit = connection_.settings().max_value_size;
  row.mutable_values()->Reserve(count);
  size_t bytes = 0;
  for (int i = 0; i < count; ++i) {
    const Cell cell = this->cell(i);
    bytes += ContentOf(cell).size();
    if (bytes > limit) return RowTooLarge(limit);
    ABSL_RETURN_IF_ERROR(DecodeColumn(i, cell, *row.add_values()));
  }
  return bytes + kOverhead * (count + 1);
}

template <typename Rows>
absl::Status Cursor::WriteValues(Rows& rows) {
  const size_t limit = connection_.settings().max_value_size;
  size_t bytes = 0;
  rows.BeginRow();
  for (int i = 0, count = source_.statement.column_count(); i < count; ++i) {
    const Cell cell = this->cell(i);
    bytes += ContentOf(cell).size();
    if (bytes > limit) return RowTooLarge(limit);
    if (WriteAsStored(CodecOf(i), cell, rows)) continue;
    ABSL_RETURN_IF_ERROR(DecodeColumn(i, cell, scratch_));
    rows.Add(scratch_);
  }
  rows.EndRow();
  return absl::OkStatus();
}

absl::Status Cursor::WriteRow(RowWriter& rows) { return WriteValues(rows); }
absl::Status Cursor::WriteRow(RowPacker& rows) { return WriteValues(rows); }

[[gnu::flatten, gnu::noinline]] absl::Status Cursor::WriteRowsAhead(RowPacker& rows) {
  if (!scan_ || scan_->leaf() == nullptr) return absl::OkStatus();
  const int first = scan_->row() + 1;
  const int count = scan_->rows_ahead();
  for (int index = 0; const TableLeaf::Column column : scan_->leaf()->columns()) {
    const Codec* const codec = CodecOf(index);
    ColumnFiller filler(rows, index, count);
    for (int row = first; row < first + count; ++row) {
      if (WriteAsStored(codec, column[row], filler)) continue;
      ABSL_RETURN_IF_ERROR(DecodeColumn(index, column[row], scratch_));
      filler.Add(scratch_);
    }
    ++index;
  }
  rows.EndRows(count);
  rows_returned_ += count;
  scan_->SkipRowsAhead();
  return absl::OkStatus();
}

[[gnu::noinline]] absl::Status Cursor::DecodeColumn(int index, const Cell& cell,
                                                    v1::Value& value) const {
  if (CodecOf(index) == nullptr) {
    Decode(cell, value);
    return absl::OkStatus();
  }
  return InBatchRow(storage::DecodeColumn(source_.statement, index, *codecs_[index], cell, value));
}

}  // namespace inkwell::storage
