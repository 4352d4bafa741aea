#include "client/row_stream.h"

#include "proto/support/row_wire.h"

namespace inkwell {

RowStream::RowStream(std::unique_ptr<Stream<std::string_view>> messages)
    : messages_(std::move(messages)) {}

const v1::Row* RowStream::Next() {
  std::string_view content;
  uint8_t tag = 0;
  while (tag != wire::kRow) {
    while (unread_.empty()) {
      if (!ReadMessage()) return nullptr;
    }
    if (!TakeField(unread_, tag, content)) return Malformed();
  }
  return ParseRow(content, row_) ? &row_ : Malformed();
}

const Columns& RowStream::columns() {
  if (!started_) ReadMessage();
  return columns_;
}

bool RowStream::ReadMessage() {
  if (!malformed_.ok() || !messages_->Read(unread_)) return false;
  if (std::exchange(started_, true)) return true;
  uint8_t tag = 0;
  for (std::string_view rest = unread_, content;
       TakeField(rest, tag, content) && tag == wire::kColumn;) {
    if (!columns_.Add()->ParseFromString(content)) return Malformed() != nullptr;
  }
  return true;
}

const v1::Row* RowStream::Malformed() {
  malformed_ = absl::InternalError("the daemon sent a malformed message");
  unread_ = {};
  return nullptr;
}

}  // namespace inkwell
