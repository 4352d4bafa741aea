// Builders for the parts of a v1::CommitRequest.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "inkwell/v1/commit.pb.h"

namespace inkwell {

inline v1::Address At(std::string_view target, std::string_view partition, std::string_view id) {
  v1::Address address;
  address.set_target(target);
  address.set_partition(partition);
  address.set_id(id);
  return address;
}

inline v1::Document TextDocument(std::string_view text) {
  v1::Document document;
  document.mutable_scalar()->set_text(text);
  return document;
}

inline v1::Document JsonDocument(std::string_view json) {
  v1::Document document;
  document.set_json(json);
  return document;
}

// Holds only if there is no item at `address`.
inline v1::Write Create(v1::Address address, v1::Document value) {
  v1::Write write;
  *write.mutable_address() = std::move(address);
  *write.mutable_value() = std::move(value);
  return write;
}

// Holds only if the item still has `token`.
inline v1::Write Replace(v1::Address address, v1::Document value, std::string_view token) {
  v1::Write write = Create(std::move(address), std::move(value));
  write.set_expected_token(token);
  return write;
}

inline v1::CommitRequest CommitOf(v1::Address receipt_address, std::vector<v1::Write> writes,
                                  v1::Document result) {
  v1::CommitRequest request;
  *request.mutable_receipt_address() = std::move(receipt_address);
  for (v1::Write& write : writes) *request.add_writes() = std::move(write);
  *request.mutable_result() = std::move(result);
  return request;
}

}  // namespace inkwell
