#include "client/row_stream.h"

#include <absl/log/log.h>

#include <utility>

#include "base/row_wire.h"

namespace inkwell {

RowStream::RowStream(std::unique_ptr<Stream<std::string_view>> messages)
    : messages_(std::move(messages)) {}

const v1::Row* RowStream::Next() {
  if (next_packed_ == packed_reader_.count() && !SeekRows()) return nullptr;
  if (next_packed_ < packed_reader_.count()) {
    packed_reader_.Read(next_packed_++, row_);
    return &row_;
  }
  wire::Field field;
  if (wire::TakeField(unread_, field) && ParseRow(field.content, row_)) return &row_;
  Malformed();
  return nullptr;
}

const PackedReader* RowStream::NextPage() {
  if (next_packed_ == packed_reader_.count() && !SeekRows()) return nullptr;
  if (next_packed_ > 0 || packed_reader_.count() == 0) return nullptr;
  next_packed_ = packed_reader_.count();
  return &packed_reader_;
}

// Moves on until there are packed rows to read, or `unread_` starts with a row.
bool RowStream::SeekRows() {
  while (next_packed_ == packed_reader_.count()) {
    if (unread_.empty()) {
      if (!ReadMessage()) return false;
      continue;
    }
    std::string_view rest = unread_;
    wire::Field field;
    if (!wire::TakeField(rest, field)) return Malformed();
    if (field.tag == wire::kRow) break;
    unread_ = rest;
    if (field.tag == wire::kPackedRows && !Unpack(field.content)) return Malformed();
  }
  return true;
}

bool RowStream::Unpack(std::string_view bytes) {
  next_packed_ = 0;
  packed_reader_ = {};
  if (!packed_->ParseFromString(bytes)) return false;
  absl::StatusOr<PackedReader> reader = PackedReader::Open(*packed_);
  if (!reader.ok()) return false;
  packed_reader_ = *std::move(reader);
  return true;
}

const Columns& RowStream::columns() {
  if (!started_) ReadMessage();
  return columns_;
}

const absl::Status& RowStream::status() const {
  const absl::Status& status = ending_->failure.ok() ? messages_->status() : ending_->failure;
  ending_->checked = !status.ok();
  return status;
}

RowStream::Ending::~Ending() {
  if (failure.ok() || checked) return;
  LOG(ERROR) << "an Inkwell read failed, so its rows are incomplete, and nothing checked "
                "RowStream::status(): "
             << failure.message();
}

bool RowStream::ReadMessage() {
  if (!ending_->failure.ok()) return false;
  if (!messages_->Read(unread_)) {
    ending_->failure = messages_->status();
    return false;
  }
  if (std::exchange(started_, true)) return true;
  std::string_view rest = unread_;
  for (wire::Field column; wire::TakeNext(rest, wire::kColumn, column);) {
    if (!columns_.Add()->ParseFromString(column.content)) return Malformed();
  }
  return true;
}

bool RowStream::Malformed() {
  ending_->failure = absl::InternalError("the daemon sent a malformed message");
  unread_ = {};
  return false;
}

}  // namespace inkwell
