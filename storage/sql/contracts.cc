#include "storage/sql/contracts.h"

#include <absl/container/flat_hash_map.h>

#include "base/text.h"

namespace inkwell::storage {

namespace {

const Codec* CodecOf(ExactKind kind) {
  if (kind == ExactKind::kNone) return nullptr;
  return &Codec::OrNull(kind == ExactKind::kDecimal   ? v1::SCALAR_KIND_DECIMAL
                        : kind == ExactKind::kInstant ? v1::SCALAR_KIND_INSTANT
                                                      : v1::SCALAR_KIND_DATE);
}

}  // namespace

absl::Status DecodeColumn(const Statement& statement, int index, const Codec& codec,
                          const Cell& cell, v1::Value& value) {
  const bool exact = statement.exact_kind(index) != ExactKind::kNone;
  absl::Status status =
      codec.Decode(cell, value, exact ? Codec::Forms::kOfExactColumn : Codec::Forms::kStored);
  return status.ok() ? status : About("column", statement.column_name(index), status);
}

absl::Status About(std::string_view what, std::string_view name, const absl::Status& status) {
  return WithMetadata(WithContext(status, absl::StrCat(what, " ", Excerpt(name))), what, name);
}

absl::StatusOr<std::vector<Codec>> MakeCodecs(std::string_view what, const Contracts& contracts) {
  std::vector<Codec> codecs;
  for (const v1::Contract& contract : contracts) {
    absl::StatusOr<Codec> codec = Codec::For(contract);
    if (!codec.ok()) return About(what, contract.name(), codec.status());
    codecs.push_back(*std::move(codec));
  }
  return codecs;
}

absl::StatusOr<std::vector<const Codec*>> MatchColumns(const Statement& statement,
                                                       std::span<const Codec> of_template,
                                                       std::span<const Codec> of_request) {
  const int count = statement.column_count();
  std::vector<const Codec*> matched(count);
  for (int i = 0; i < count; ++i) matched[i] = CodecOf(statement.exact_kind(i));
  if (of_template.empty() && of_request.empty()) return matched;
  absl::flat_hash_map<std::string_view, const Codec*> by_name(count);
  for (int i = 0; i < count; ++i) by_name.emplace(statement.column_name(i), nullptr);
  for (const std::span<const Codec> codecs : {of_template, of_request}) {
    for (const Codec& codec : codecs) {
      const auto column = by_name.find(codec.name());
      if (column == by_name.end()) {
        return About("column", codec.name(),
                     kInvalidRequest("it has a contract, but the result has no such column"));
      }
      if (std::exchange(column->second, &codec) != nullptr) {
        return About("column", codec.name(), kInvalidRequest("it has two contracts"));
      }
    }
  }
  for (int i = 0; i < count; ++i) {
    if (const Codec* const named = by_name[statement.column_name(i)]) matched[i] = named;
  }
  return matched;
}

}  // namespace inkwell::storage
