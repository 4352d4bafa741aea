#include "client/row_stream.h"

#include "base/row_wire.h"

namespace inkwell {

RowStream::RowStream(std::unique_ptr<Stream<std::string_view>> messages)
    : messages_(std::move(messages)) {}

const v1::Row* RowStream::Next() {
  wire::Field row;
  while (!wire::TakeNext(unread_, wire::kRow, row)) {
    if (!unread_.empty()) return Malformed();
    if (!ReadMessage()) return nullptr;
  }
  return ParseRow(row.content, row_) ? &row_ : Malformed();
}

const Columns& RowStream::columns() {
  if (!started_) ReadMessage();
  return columns_;
}

bool RowStream::ReadMessage() {
  if (!malformed_.ok() || !messages_->Read(unread_)) return false;
  if (std::exchange(started_, true)) return true;
  std::string_view rest = unread_;
  for (wire::Field column; wire::TakeNext(rest, wire::kColumn, column);) {
    if (!columns_.Add()->ParseFromString(column.content)) return Malformed() != nullptr;
  }
  return true;
}

const v1::Row* RowStream::Malformed() {
  malformed_ = absl::InternalError("the daemon sent a malformed message");
  unread_ = {};
  return nullptr;
}

}  // namespace inkwell
