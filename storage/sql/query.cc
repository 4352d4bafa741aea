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
  RowWriter rows(header.SerializeAsString(), kStreamMessageSize + 4 * kKiB);
  size_t size = rows.size();
  for (bool first = true; on_row_ && (first || size < kStreamMessageSize); first = false) {
    ABSL_RETURN_IF_ERROR(cursor_->WriteRow(rows));
    // A large row travels alone, so that it fits a client's limit if anything can.
    if (!first && rows.size() - size > kStreamMessageSize) break;
    size = rows.size();
    ABSL_ASSIGN_OR_RETURN(on_row_, cursor_->Next());
  }
  page = std::move(rows).Take(size);
  return on_row_;
}

}  // namespace inkwell::storage
