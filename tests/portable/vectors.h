// The golden vectors of tests/vectors/commits.json, as requests and rows.
#pragma once

#include <string>
#include <vector>

#include "inkwell/v1/commit.pb.h"

namespace inkwell::test {

struct CommitVector {
  struct Row {
    v1::Address address;
    std::string kind;
    std::string payload;
  };

  std::string name;
  v1::CommitRequest request;  // Writes are not yet sorted. Every document is `portable_json`.
  std::string canonical_json;
  std::string fingerprint;
  std::vector<Row> rows;  // The items in sorted order, then the receipt. None if it is refused.
};

std::vector<CommitVector> LoadCommitVectors();

}  // namespace inkwell::test
