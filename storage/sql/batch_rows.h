#pragma once

#include <absl/status/statusor.h>

#include "base/packed_reader.h"
#include "inkwell/v1/statement.pb.h"
#include "storage/errors.h"
#include "storage/sql/binder.h"

namespace inkwell::storage {

inline bool HasBatch(const v1::Statement& request) {
  return request.is_batch() || !request.batch().empty() || request.has_packed_batch();
}

inline bool HasEmptyBatch(const v1::Statement& request) {
  return HasBatch(request) && request.batch().empty() && request.packed_batch().count() == 0;
}

// The rows of a statement's batch, in either form. The request must outlive it.
class BatchRows {
 public:
  explicit BatchRows(const v1::Statement& request) : request_(request) {}

  // Call it first.
  absl::Status Check() {
    if (!request_.has_packed_batch()) return absl::OkStatus();
    if (!request_.batch().empty()) return kInvalidBinding("`batch` cannot go with `packed_batch`");
    absl::StatusOr<PackedReader> reader = PackedReader::Open(request_.packed_batch());
    if (!reader.ok()) return kInvalidBinding("`packed_batch`: ", reader.status().message());
    packed_ = *std::move(reader);
    return absl::OkStatus();
  }

  int size() const { return request_.batch_size() + packed_.count(); }

  // Valid until the next call.
  const Values& Row(int index) {
    if (packed_.count() == 0) return request_.batch(index).values();
    packed_.Read(index, unpacked_);
    return unpacked_.values();
  }

  // See Binder::EncodeByPosition.
  absl::StatusOr<std::span<const Cell>> Encode(int index, Binder& binder) const {
    return packed_.count() == 0 ? binder.EncodeByPosition(request_.batch(index).values())
                                : binder.EncodeByPosition(packed_, index);
  }

 private:
  const v1::Statement& request_;
  PackedReader packed_;
  v1::Row unpacked_;
};

}  // namespace inkwell::storage
