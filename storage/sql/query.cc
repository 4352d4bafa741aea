#include "storage/sql/query.h"

namespace inkwell::storage {

absl::StatusOr<bool> QueryPager::NextPage(Connection& connection, v1::QueryResponse& page) {
  if (!cursor_) {
    ABSL_ASSIGN_OR_RETURN(Source source, Source::Compile(connection, request_.statement()));
    cursor_.emplace(connection, request_.statement(), std::move(source));
    ABSL_RETURN_IF_ERROR(cursor_->Open());
    ABSL_ASSIGN_OR_RETURN(on_row_, cursor_->Next());
    cursor_->ReadColumns(*page.mutable_columns());
  }
  for (size_t bytes = 0; on_row_ && bytes < kStreamMessageSize;) {
    ABSL_ASSIGN_OR_RETURN(const size_t row_bytes, cursor_->ReadRow(*page.add_rows()));
    // A large row travels alone, so that it fits a client's limit if anything can.
    if (bytes > 0 && row_bytes > kStreamMessageSize) {
      page.mutable_rows()->RemoveLast();
      break;
    }
    bytes += row_bytes;
    ABSL_ASSIGN_OR_RETURN(on_row_, cursor_->Next());
  }
  return on_row_;
}

}  // namespace inkwell::storage
