// Documents as the .NET adapter stores and hashes them. docs/reference/documents.md describes the
// forms.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "inkwell/v1/commit.pb.h"

namespace inkwell::storage {

// The two serialisations of one portable value.
struct PortableJson {
  std::string stored;     // An `item` row's payload.
  std::string canonical;  // Its part of the intent that is hashed.
};

// Fails with kInvalidValue, naming the cause and where in the document it is.
absl::StatusOr<PortableJson> EncodeDocument(const v1::Document& document);

// Gives the first form (scalar, json, portable_json) that would store the same bytes. Fails with
// kCorrupt.
absl::Status DecodeDocument(std::string_view stored, v1::Document& document);

// A `receipt` row's payload.
std::string EncodeReceipt(const v1::Address& address, std::string_view fingerprint,
                          const PortableJson& result);

// Fails with kCorrupt.
absl::Status DecodeReceipt(std::string_view stored, v1::Receipt& receipt);

}  // namespace inkwell::storage
