#include "storage/relations/row_decoder.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>

#include "storage/dotnet/json_string.h"
#include "storage/dotnet/strings.h"
#include "storage/entities/failures.h"
#include "storage/sql/contracts.h"
#include "storage/sql/page.h"

namespace inkwell::storage::relations {
namespace {

constexpr uint8_t kDecimalTag = wire::Tag(v1::Value::kDecimalFieldNumber, wire::kLengthDelimited);

std::string PercentEncoded(std::string_view text) {
  std::string encoded;
  for (const unsigned char c : text) {
    if (absl::ascii_isalnum(c) || c == '-' || c == '.' || c == '_' || c == '~') {
      encoded += static_cast<char>(c);
    } else {
      absl::StrAppendFormat(&encoded, "%%%02X", c);
    }
  }
  return encoded;
}

bool IsNull(const Cell& cell) { return std::holds_alternative<Null>(cell); }

void AddMissing(RowWriter& rows) { rows.Add(v1::Value::default_instance()); }

}  // namespace

void RowDecoder::DescribeColumns(v1::RunRelationResponse& header) const {
  for (const Layout::ResultField& field : layout_.fields) {
    v1::Column& column = *header.add_columns();
    column.set_name(codec(field.value).name());
    column.set_kind(codec(field.value).kind());
  }
  for (const Layout::SourceRow& source : layout_.source_rows) {
    v1::Column& column = *header.add_columns();
    column.set_name("sqlite/" + source.binding);
    column.set_kind(v1::SCALAR_KIND_STRING);
  }
}

absl::Status RowDecoder::WriteRow(RowWriter& rows) {
  for (const Layout::Stamp& stamp : layout_.stamps) {
    if (codec(stamp.graph).nullable() && IsNull(statement_.cell(stamp.graph))) continue;
    const absl::Status status =
        CheckShape(*stamp.mapping, statement_.bytes(stamp.graph), statement_.bytes(stamp.shape));
    if (!status.ok()) return WithContext(status, "an entity of " + stamp.mapping->name());
  }
  bool present = true;
  if (layout_.binding_presence) {
    ABSL_ASSIGN_OR_RETURN(present, IsPresent(*layout_.binding_presence));
  }
  rows.BeginRow();
  const size_t max_size = rows.size() + max_row_size_ + kKiB;  // With room for the framing.
  for (size_t i = 0; present && i < layout_.fields.size(); ++i) {
    ABSL_RETURN_IF_ERROR(WriteField(layout_.fields[i], rows));
    if (rows.size() > max_size) return RowTooLarge(max_row_size_);
  }
  for (const Layout::SourceRow& source : layout_.source_rows) {
    ABSL_RETURN_IF_ERROR(WriteSourceRow(source, rows));
  }
  rows.EndRow();
  return absl::OkStatus();
}

absl::StatusOr<v1::Row> RowDecoder::SortKeys() const {
  v1::Row keys;
  for (const int column : layout_.sort_keys) {
    ABSL_RETURN_IF_ERROR(Decode(column, statement_.cell(column), *keys.add_values()));
  }
  return keys;
}

absl::Status RowDecoder::Decode(int column, const Cell& cell, v1::Value& value) const {
  return DecodeColumn(statement_, column, codec(column), cell, value);
}

absl::Status RowDecoder::Broken(int column, std::string_view how) const {
  return About("column", codec(column).name(), kBrokenContract(how));
}

absl::StatusOr<bool> RowDecoder::IsPresent(int column) {
  const Cell cell = statement_.cell(column);
  const auto* flag = std::get_if<int64_t>(&cell);
  if (flag == nullptr || (*flag != 0 && *flag != 1)) return Broken(column, "a presence is 0 or 1");
  return *flag == 1;
}

absl::Status RowDecoder::WriteField(const Layout::ResultField& field, RowWriter& rows) {
  const Cell cell = statement_.cell(field.value);
  if (field.presence) {
    ABSL_ASSIGN_OR_RETURN(const bool present, IsPresent(*field.presence));
    if (!present) {
      if (!IsNull(cell) || !field.optional) {
        return Broken(field.value, "its presence is 0, but it has a value");
      }
      AddMissing(rows);
      return absl::OkStatus();
    }
  }
  // The commonest kinds skip the message that the codec fills.
  const v1::ScalarKind kind = codec(field.value).kind();
  const auto* integer = std::get_if<int64_t>(&cell);
  const auto* text = std::get_if<std::string_view>(&cell);
  if (integer != nullptr && kind == v1::SCALAR_KIND_INT64) {
    rows.AddInteger(*integer);
  } else if (text != nullptr && kind == v1::SCALAR_KIND_STRING && IsUtf8(*text)) {
    rows.AddBytes(wire::kText, *text);
  } else if (IsNull(cell)) {
    if (!field.nullable) return Broken(field.value, "it is NULL, but the field is not nullable");
    rows.AddNull();
  } else {
    ABSL_RETURN_IF_ERROR(Decode(field.value, cell, scratch_));
    scratch_.has_decimal() ? rows.AddBytes(kDecimalTag, scratch_.decimal()) : rows.Add(scratch_);
  }
  return absl::OkStatus();
}

absl::Status RowDecoder::WriteSourceRow(const Layout::SourceRow& source, RowWriter& rows) {
  const bool composite = source.identity.size() > 1;
  std::string identity = composite ? "tuple/v1:[" : "";
  for (const int column : source.identity) {
    ABSL_RETURN_IF_ERROR(Decode(column, statement_.cell(column), scratch_));
    if (scratch_.has_null()) {
      AddMissing(rows);
      return absl::OkStatus();
    }
    const std::string_view part = statement_.bytes(column);
    if (composite) {
      AppendDefaultJsonString(absl::StrCat(scratch_.has_integer() ? "i:" : "s:", part), identity);
      identity += column == source.identity.back() ? ']' : ',';
    } else if (IsBlank(part)) {
      return Broken(column, "an identity is never blank");
    } else {
      identity = part;
    }
  }
  rows.AddBytes(wire::kText, absl::StrCat("sqlite/", PercentEncoded(source.binding), "/",
                                          PercentEncoded(identity)));
  return absl::OkStatus();
}

}  // namespace inkwell::storage::relations
