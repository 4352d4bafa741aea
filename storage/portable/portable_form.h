// The `portable_json` form of a document: a contract, a state and perhaps a node.
#pragma once

#include <absl/status/status.h>

#include <string_view>

#include "storage/portable/document.h"
#include "storage/portable/json_tree.h"
#include "storage/portable/json_writer.h"

namespace inkwell::storage {

// Checks a parsed portable value and writes it in its normal form.
absl::Status WritePortableValue(JsonValue value, JsonWriter& out);

// Writes the values of a contract that is known in advance.
class FixedContract {
 public:
  // Single, required and not nullable, with the valid JSON `type`.
  explicit FixedContract(std::string_view type);

  // Whether the normal stored payload has this contract.
  bool Governs(std::string_view stored) const { return stored.starts_with(start_.stored); }

  // The node comes next, and then a closing brace.
  void OpenConcrete(JsonWriter& out) const;
  void WriteNull(JsonWriter& out) const;

 private:
  const std::string& Start(const JsonWriter& out) const {
    return out.IsCanonical() ? start_.canonical : start_.stored;
  }

  PortableJson start_;  // Up to the end of the contract.
};

}  // namespace inkwell::storage
