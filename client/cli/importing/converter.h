#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/row_packer.h"
#include "client/cli/importing/numbers.h"
#include "client/cli/importing/options.h"
#include "client/cli/importing/record.h"
#include "client/cli/importing/times.h"

namespace inkwell::cli {

// How a column's fields are read.
enum class ValueType {
  kText,
  kInteger,
  kReal,
  kDecimal,
  kDate,
  kInstant,
  kBlob,
  kLocalTime,  // For a column declared DATETIME.
  kNumeric,    // For any other whose affinity makes numbers of text.
  kAny,
};

// The types that --type takes.
absl::StatusOr<ValueType> ValueTypeNamed(std::string_view name);

// What holds for all values of a file.
struct Spelling {
  static absl::StatusOr<Spelling> Of(const ImportOptions& options);

  bool IsNull(const Field& field) const;
  // `mark` is the column's, or 0. A number of JSON has its own.
  SpelledNumber NumberIn(const Field& field, char mark) const;

  std::span<const std::string> nulls;
  char decimal_mark = 0;
  bool point_may_group = false;
  DateOrder date_order = DateOrder::kUnknown;
  std::optional<absl::TimeZone> zone;
};

// Without blanks around it, also those that do not break.
std::string_view Trimmed(std::string_view text);

// The bytes of x'00ff', or of PostgreSQL's \x00ff.
std::optional<std::string> BytesSpelledBy(std::string_view text);

// Turns the fields of one column into values.
class Converter {
 public:
  Converter(const Spelling& spelling, ValueType type, char decimal_mark)
      : spelling_(&spelling), type_(type), mark_(decimal_mark) {}

  // The message of a failure goes on from the value, as in "is not a number".
  absl::Status Add(const Field& field, RowPacker& rows);

 private:
  absl::Status AddNumber(const Field& field, RowPacker& rows);
  absl::Status AddTime(std::string_view text, RowPacker& rows);
  void AddAsSpelled(const Field& field, RowPacker& rows);

  const Spelling* spelling_;
  ValueType type_;
  char mark_;
  v1::Value value_;
};

}  // namespace inkwell::cli
