#include "client/row_stream.h"

#include <utility>

namespace inkwell {

RowStream::RowStream(std::unique_ptr<Stream<v1::QueryResponse>> messages)
    : messages_(std::move(messages)) {}

const v1::Row* RowStream::Next() {
  while (next_row_ == message_.rows_size()) {
    if (!ReadMessage()) return nullptr;
  }
  return &message_.rows(next_row_++);
}

const Columns& RowStream::columns() {
  if (!started_) ReadMessage();
  return columns_;
}

bool RowStream::ReadMessage() {
  const bool first = !std::exchange(started_, true);
  next_row_ = 0;
  if (!messages_->Read(message_)) {
    message_.Clear();
    return false;
  }
  if (first) columns_.Swap(message_.mutable_columns());
  return true;
}

}  // namespace inkwell
