#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "inkwell/v1/commit.pb.h"
#include "storage/settings.h"

namespace inkwell::storage {

// A commit, checked, encoded and hashed, so that the writer has only to store it. It points into
// its request.
struct Intent {
  struct Write {
    const v1::Write* request;
    std::string payload;
  };

  static absl::StatusOr<Intent> From(const v1::CommitRequest& request, const Settings& settings);

  std::vector<Write> writes;  // In the ordinal order of their addresses.
  v1::Receipt receipt;
  std::string receipt_payload;
  bool guards_are_written = true;
};

// Fails unless every part of `address` has text. `field` names it in the error.
absl::Status CheckAddress(const v1::Address& address, std::string_view field);

}  // namespace inkwell::storage
