// Between the API's values and SQLite's. The only place that knows the encodings.
#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "inkwell/v1/value.pb.h"
#include "storage/sqlite/cell.h"

namespace inkwell::storage {

// What to store for `value`, as its own kind. The cell points into `value`, or into `scratch` if
// that is left non-empty. A failure does not say where the value was: the caller adds that.
absl::StatusOr<Cell> Encode(const v1::Value& value, std::string& scratch);

// Sets `value` to the cell's own storage class.
void Decode(const Cell& cell, v1::Value& value);

// A valid contract, ready for many values. docs/reference/values.md has the rules.
class Codec {
 public:
  // Fails with kInvalidRequest. The name is kept, but not checked.
  static absl::StatusOr<Codec> For(const v1::Contract& contract);

  // For a result that has a kind and no contract. It has no name.
  static const Codec& OrNull(v1::ScalarKind kind);

  // As the plain Encode, for a value that fits. Any other is kInvalidValue.
  absl::StatusOr<Cell> Encode(const v1::Value& value, std::string& scratch) const;

  // An exact column keeps what SQL gave it, such as 1E-8 or an instant that ends in Z.
  enum class Forms { kStored, kOfExactColumn };

  // Sets `value` to one that Encode takes, or fails with kBrokenContract.
  absl::Status Decode(const Cell& cell, v1::Value& value, Forms forms = Forms::kStored) const;

  const std::string& name() const { return name_; }
  v1::ScalarKind kind() const { return kind_; }
  bool is_decimal() const { return stored_kind_ == v1::SCALAR_KIND_DECIMAL; }
  bool nullable() const { return nullable_; }
  // INTEGER, TEXT or BLOB.
  std::string_view column_type() const;

 private:
  explicit Codec(const v1::Contract& contract);

  absl::StatusOr<Cell> EncodeInteger(const v1::Value& value) const;
  bool DecodeAnyForm(std::string_view text, v1::Value& value) const;
  absl::Status DecodeOrExplain(const Cell& cell, v1::Value& value) const;
  absl::Status DecodeInteger(int64_t integer, v1::Value& value) const;
  absl::Status DecodeText(std::string_view text, v1::Value& value) const;
  absl::Status CheckRange(int64_t integer) const;
  absl::Status CheckString(std::string_view text) const;
  absl::Status WrongKind(const v1::Value& value) const;

  std::string name_;
  v1::ScalarKind kind_;
  v1::ScalarKind stored_kind_;  // The same, but for a quantity, which is stored as its base.
  bool nullable_;
  absl::flat_hash_set<std::string> members_;
};

}  // namespace inkwell::storage
