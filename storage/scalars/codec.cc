#include "storage/scalars/codec.h"

#include <absl/functional/overload.h>
#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include <cmath>
#include <utility>
#include <vector>

#include "base/text.h"
#include "storage/dotnet/strings.h"
#include "storage/errors.h"
#include "storage/scalars/decimal.h"
#include "storage/scalars/guid.h"
#include "storage/scalars/time.h"

namespace inkwell::storage {
namespace {

// By the index of a Cell.
constexpr std::string_view kStorageClasses[] = {"NULL", "INTEGER", "REAL", "TEXT", "BLOB"};

std::string KindName(v1::ScalarKind kind) {
  return absl::AsciiStrToLower(absl::StripPrefix(v1::ScalarKind_Name(kind), "SCALAR_KIND_"));
}

bool IsPlainScalar(v1::ScalarKind kind) {
  return kind >= v1::SCALAR_KIND_BOOL && kind <= v1::SCALAR_KIND_BYTES;
}

v1::ScalarKind StoredKind(const v1::Contract& contract) {
  if (contract.kind() != v1::SCALAR_KIND_QUANTITY) return contract.kind();
  return contract.quantity_base() == v1::SCALAR_KIND_UNSPECIFIED ? v1::SCALAR_KIND_DECIMAL
                                                                 : contract.quantity_base();
}

absl::Status CheckGuid(std::string_view text) {
  if (IsGuid(text)) return absl::OkStatus();
  return kInvalidValue("a GUID looks like 01234567-89ab-cdef-0123-456789abcdef");
}

Cell TextIn(std::string& scratch, std::string text) {
  scratch = std::move(text);
  return std::string_view(scratch);
}

absl::StatusOr<Cell> EncodeDecimal(std::string_view text, std::string& scratch) {
  if (Decimal::IsShortAndStored(text)) return text;
  ABSL_ASSIGN_OR_RETURN(const Decimal decimal, Decimal::Parse(text));
  Decimal::Buffer buffer;
  const std::string_view stored = decimal.Write(buffer);
  return stored == text ? text : TextIn(scratch, std::string(stored));
}

absl::StatusOr<Cell> EncodeInstant(std::string_view text, std::string& scratch) {
  ABSL_ASSIGN_OR_RETURN(const Instant instant, Instant::Parse(text));
  return TextIn(scratch, instant.ToString());
}

}  // namespace

absl::StatusOr<Cell> Encode(const v1::Value& value, std::string& scratch) {
  switch (value.kind_case()) {
    case v1::Value::kNull:
      return Null{};
    case v1::Value::kInteger:
      return value.integer();
    case v1::Value::kReal:
      if (std::isnan(value.real())) return kInvalidValue("SQLite would store NaN as NULL");
      return value.real();
    case v1::Value::kText:
      return std::string_view(value.text());
    case v1::Value::kBlob:
      return BlobView{value.blob()};
    case v1::Value::kBoolean:
      return int64_t{value.boolean()};
    case v1::Value::kDecimal:
      return EncodeDecimal(value.decimal(), scratch);
    case v1::Value::kGuid:
      ABSL_RETURN_IF_ERROR(CheckGuid(value.guid()));
      return std::string_view(value.guid());
    case v1::Value::kDate:
      ABSL_RETURN_IF_ERROR(Date::Parse(value.date()).status());
      return std::string_view(value.date());
    case v1::Value::kInstant:
      return EncodeInstant(value.instant(), scratch);
    case v1::Value::kLocalTime:
      return std::string_view(value.local_time());
    case v1::Value::kMalformedText:
      return kInvalidValue("malformed_text is for results only; bind the bytes as a blob");
    case v1::Value::KIND_NOT_SET:
      break;
  }
  return kInvalidValue("the value is unset; set `null` for NULL");
}

void Decode(const Cell& cell, v1::Value& value) {
  std::visit(absl::Overload{
                 [&](Null) { value.set_null(google::protobuf::NULL_VALUE); },
                 [&](int64_t integer) { value.set_integer(integer); },
                 [&](double real) { value.set_real(real); },
                 [&](std::string_view text) {
                   IsUtf8(text) ? value.set_text(text) : value.set_malformed_text(text);
                 },
                 [&](BlobView blob) { value.set_blob(blob.bytes); },
             },
             cell);
}

Codec::Codec(const v1::Contract& contract)
    : name_(contract.name()),
      kind_(contract.kind()),
      stored_kind_(StoredKind(contract)),
      nullable_(contract.nullable()),
      members_(contract.enum_members().begin(), contract.enum_members().end()) {}

absl::StatusOr<Codec> Codec::For(const v1::Contract& contract) {
  const v1::ScalarKind kind = contract.kind();
  if (kind == v1::SCALAR_KIND_UNSPECIFIED || !v1::ScalarKind_IsValid(kind)) {
    return kInvalidRequest("the contract needs a known `kind`");
  }
  if ((kind == v1::SCALAR_KIND_ENUM) == contract.enum_members().empty()) {
    return kInvalidRequest("an enum contract needs `enum_members`, and no other takes them");
  }
  if (contract.quantity_base() != v1::SCALAR_KIND_UNSPECIFIED) {
    if (kind != v1::SCALAR_KIND_QUANTITY) {
      return kInvalidRequest("only a quantity contract takes `quantity_base`");
    }
    if (!IsPlainScalar(contract.quantity_base())) {
      return kInvalidRequest("`quantity_base` must be one of the kinds from bool to bytes");
    }
  }
  return Codec(contract);
}

std::string_view Codec::column_type() const {
  switch (stored_kind_) {
    case v1::SCALAR_KIND_BOOL:
    case v1::SCALAR_KIND_INT32:
    case v1::SCALAR_KIND_INT64:
      return "INTEGER";
    case v1::SCALAR_KIND_BYTES:
      return "BLOB";
    default:
      return "TEXT";
  }
}

absl::StatusOr<Cell> Codec::Encode(const v1::Value& value, std::string& scratch) const {
  const auto as_itself = [&] { return storage::Encode(value, scratch); };
  if (value.kind_case() == v1::Value::KIND_NOT_SET) return as_itself();
  if (value.has_null()) {
    return nullable_ ? as_itself() : kInvalidValue("the contract does not allow NULL");
  }
  switch (stored_kind_) {
    case v1::SCALAR_KIND_BOOL:
      return value.has_boolean() ? as_itself() : WrongKind(value);
    case v1::SCALAR_KIND_INT32:
    case v1::SCALAR_KIND_INT64:
      return EncodeInteger(value);
    case v1::SCALAR_KIND_DECIMAL:
      if (value.has_integer()) return TextIn(scratch, absl::StrCat(value.integer()));
      return value.has_decimal() ? as_itself() : WrongKind(value);
    case v1::SCALAR_KIND_DATE:
      return value.has_date() ? as_itself() : WrongKind(value);
    case v1::SCALAR_KIND_DATE_TIME:
    case v1::SCALAR_KIND_INSTANT:
      return value.has_instant() ? as_itself() : WrongKind(value);
    case v1::SCALAR_KIND_BYTES:
      return value.has_blob() ? as_itself() : WrongKind(value);
    default:
      if (!value.has_text() && !value.has_guid()) return WrongKind(value);
      ABSL_RETURN_IF_ERROR(CheckString(value.has_text() ? value.text() : value.guid()));
      return as_itself();
  }
}

absl::StatusOr<Cell> Codec::EncodeInteger(const v1::Value& value) const {
  int64_t integer = value.integer();
  if (value.has_decimal()) {
    ABSL_ASSIGN_OR_RETURN(const Decimal decimal, Decimal::Parse(value.decimal()));
    const std::optional<int64_t> whole = decimal.AsInt64();
    if (!whole) return kInvalidValue("the decimal is not a whole ", KindName(stored_kind_));
    integer = *whole;
  } else if (!value.has_integer()) {
    return WrongKind(value);
  }
  ABSL_RETURN_IF_ERROR(CheckRange(integer));
  return integer;
}

const Codec& Codec::OrNull(v1::ScalarKind kind) {
  static const auto& codecs = *new auto([] {
    std::vector<Codec> each;
    v1::Contract contract;
    contract.set_nullable(true);
    for (int number = 0; number <= v1::ScalarKind_MAX; ++number) {
      contract.set_kind(static_cast<v1::ScalarKind>(number));
      each.push_back(Codec(contract));
    }
    return each;
  }());
  return codecs[kind];
}

absl::Status Codec::Decode(const Cell& cell, v1::Value& value, Forms forms) const {
  const auto* text = std::get_if<std::string_view>(&cell);
  if (forms == Forms::kOfExactColumn && text != nullptr && DecodeAnyForm(*text, value)) {
    return absl::OkStatus();
  }
  const absl::Status status = DecodeOrExplain(cell, value);
  if (status.ok()) return absl::OkStatus();
  return kBrokenContract("the stored value breaks its contract: ", ToError(status).message());
}

bool Codec::DecodeAnyForm(std::string_view text, v1::Value& value) const {
  if (stored_kind_ == v1::SCALAR_KIND_DECIMAL) {
    const Outcome<Decimal> decimal = Decimal::Read(text);
    Decimal::Buffer buffer;
    if (decimal) value.set_decimal(decimal->Write(buffer));
    return decimal.has_value();
  }
  if (stored_kind_ != v1::SCALAR_KIND_INSTANT && stored_kind_ != v1::SCALAR_KIND_DATE_TIME) {
    return false;
  }
  const Outcome<Instant> instant = Instant::ReadInSql(text);
  if (instant) value.set_instant(instant->ToString());
  return instant.has_value();
}

absl::Status Codec::DecodeOrExplain(const Cell& cell, v1::Value& value) const {
  const std::string_view storage_class = kStorageClasses[cell.index()];
  if (storage_class != column_type() && !(nullable_ && std::holds_alternative<Null>(cell))) {
    return kInvalidValue("it is ", storage_class, ", but ", KindName(stored_kind_),
                         " is stored as ", column_type());
  }
  if (const auto* integer = std::get_if<int64_t>(&cell)) return DecodeInteger(*integer, value);
  if (const auto* text = std::get_if<std::string_view>(&cell)) return DecodeText(*text, value);
  storage::Decode(cell, value);
  return absl::OkStatus();
}

absl::Status Codec::DecodeInteger(int64_t integer, v1::Value& value) const {
  ABSL_RETURN_IF_ERROR(CheckRange(integer));
  stored_kind_ == v1::SCALAR_KIND_BOOL ? value.set_boolean(integer == 1)
                                       : value.set_integer(integer);
  return absl::OkStatus();
}

absl::Status Codec::DecodeText(std::string_view text, v1::Value& value) const {
  switch (stored_kind_) {
    case v1::SCALAR_KIND_DECIMAL: {
      ABSL_ASSIGN_OR_RETURN(const Decimal decimal, Decimal::ParseStored(text));
      decimal.AsInt64() ? value.set_decimal(decimal.ToString()) : value.set_decimal(text);
      break;
    }
    case v1::SCALAR_KIND_DATE:
      ABSL_RETURN_IF_ERROR(Date::ParseStored(text).status());
      value.set_date(text);
      break;
    case v1::SCALAR_KIND_DATE_TIME:
    case v1::SCALAR_KIND_INSTANT:
      ABSL_RETURN_IF_ERROR(Instant::ParseStored(text).status());
      value.set_instant(text);
      break;
    default:
      ABSL_RETURN_IF_ERROR(CheckString(text));
      stored_kind_ == v1::SCALAR_KIND_GUID ? value.set_guid(text) : value.set_text(text);
  }
  return absl::OkStatus();
}

absl::Status Codec::CheckRange(int64_t integer) const {
  if (stored_kind_ == v1::SCALAR_KIND_BOOL && integer != 0 && integer != 1) {
    return kInvalidValue("a bool is 0 or 1");
  }
  if (stored_kind_ == v1::SCALAR_KIND_INT32 && !std::in_range<int32_t>(integer)) {
    return kInvalidValue("an int32 is from ", INT32_MIN, " to ", INT32_MAX);
  }
  return absl::OkStatus();
}

absl::Status Codec::CheckString(std::string_view text) const {
  if (!IsUtf8(text)) return kInvalidValue("the text is not UTF-8");
  if (stored_kind_ == v1::SCALAR_KIND_GUID) return CheckGuid(text);
  if (stored_kind_ == v1::SCALAR_KIND_ENUM && !members_.contains(text)) {
    return kInvalidValue("the text is not a member of the enum");
  }
  if (stored_kind_ == v1::SCALAR_KIND_ENTITY_REFERENCE && IsBlank(text)) {
    return kInvalidValue("an entity reference is never blank");
  }
  return absl::OkStatus();
}

absl::Status Codec::WrongKind(const v1::Value& value) const {
  return kInvalidValue("a contract for ", KindName(stored_kind_), " takes no `",
                       v1::Value::descriptor()->FindFieldByNumber(value.kind_case())->name(),
                       "` value");
}

}  // namespace inkwell::storage
