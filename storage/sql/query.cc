#include "storage/sql/query.h"

namespace inkwell::storage {

absl::StatusOr<bool> QueryPager::NextPage(Connection& connection, std::string& page) {
  v1::QueryResponse header;
  if (!cursor_) {
    ABSL_ASSIGN_OR_RETURN(Source source, Source::Compile(connection, request_.statement()));
    cursor_.emplace(connection, request_.statement(), std::move(source));
    ABSL_RETURN_IF_ERROR(cursor_->Open());
    ABSL_ASSIGN_OR_RETURN(on_row_, cursor_->Next());
    cursor_->ReadColumns(*header.mutable_columns());
  }
  cursor_->timer().Resume();
  if (request_.statement().pack_rows() && on_row_) {
    RowPacker rows;
    int count = 0;
    ABSL_RETURN_IF_ERROR(AddPageOfRows(*cursor_, on_row_, rows, [&] { count = rows.count(); }));
    std::move(rows).Pack(count, *header.mutable_packed_rows());
    page = header.SerializeAsString();
  } else {
    ABSL_ASSIGN_OR_RETURN(page, FillPage(header.SerializeAsString(), *cursor_, on_row_));
  }
  cursor_->timer().Pause();
  return on_row_;
}

}  // namespace inkwell::storage
