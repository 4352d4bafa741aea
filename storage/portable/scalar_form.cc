#include "storage/portable/scalar_form.h"

#include <absl/base/no_destructor.h>
#include <absl/strings/escaping.h>

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "storage/errors.h"
#include "storage/portable/node.h"
#include "storage/portable/portable_form.h"
#include "storage/scalars/guid.h"
#include "storage/scalars/time.h"

namespace inkwell::storage {
namespace {

struct ScalarContract {
  ScalarContract(v1::Value::KindCase kind, std::string_view name)
      : kind(kind), contract(absl::StrCat(R"({"$type":"scalar","kind":")", name, R"("})")) {}

  v1::Value::KindCase kind;
  FixedContract contract;
};

const std::vector<ScalarContract>& ScalarContracts() {
  static const absl::NoDestructor<std::vector<ScalarContract>> kContracts({
      {v1::Value::kText, "String"},
      {v1::Value::kInteger, "Int64"},
      {v1::Value::kBlob, "Bytes"},
      {v1::Value::kBoolean, "Bool"},
      {v1::Value::kDecimal, "Decimal"},
      {v1::Value::kGuid, "Guid"},
      {v1::Value::kDate, "Date"},
      {v1::Value::kInstant, "Instant"},
  });
  return *kContracts;
}

absl::Status WriteStringNode(std::string_view text, JsonWriter& out) {
  if (!IsUtf8(text)) return kInvalidValue("the text is not valid UTF-8; send it as a blob");
  WriteTextNode("string", text, out);
  return absl::OkStatus();
}

template <typename Time>
absl::Status WriteTimeNode(std::string_view kind, std::string_view text, JsonWriter& out) {
  ABSL_ASSIGN_OR_RETURN(const Time time, Time::Parse(text));
  WriteTextNode(kind, time.ToString(), out);
  return absl::OkStatus();
}

absl::Status WriteScalarNode(const v1::Value& scalar, JsonWriter& out) {
  switch (scalar.kind_case()) {
    case v1::Value::kText:
      return WriteStringNode(scalar.text(), out);
    case v1::Value::kInteger:
      WriteInt64Node(scalar.integer(), out);
      return absl::OkStatus();
    case v1::Value::kBlob:
      WriteBytesNode(absl::Base64Escape(scalar.blob()), out);
      return absl::OkStatus();
    case v1::Value::kBoolean:
      WriteBoolNode(scalar.boolean(), out);
      return absl::OkStatus();
    case v1::Value::kDecimal:
      ABSL_RETURN_IF_ERROR(Decimal::Parse(scalar.decimal()).status());
      WriteDecimalNode(*ExactNumber::Parse(scalar.decimal()), out);
      return absl::OkStatus();
    case v1::Value::kGuid:
      if (IsGuid(scalar.guid())) return WriteStringNode(scalar.guid(), out);
      return kInvalidValue("\"", Excerpt(scalar.guid()), "\" is not a GUID");
    case v1::Value::kDate:
      return WriteTimeNode<Date>("dateOnly", scalar.date(), out);
    case v1::Value::kInstant:
      return WriteTimeNode<Instant>("dateTimeOffset", scalar.instant(), out);
    case v1::Value::kLocalTime:
      return kInvalidValue("a time without a zone has no scalar contract; send an instant");
    case v1::Value::kReal:
      return kInvalidValue("a real has no scalar contract; send a decimal, or a number in `json`");
    case v1::Value::kNull:
      return kInvalidValue("a null has no scalar contract; send null in `json`");
    case v1::Value::kMalformedText:
      return kInvalidValue("malformed_text has no scalar contract; send it as a blob");
    case v1::Value::KIND_NOT_SET:
      break;
  }
  return kInvalidValue("the scalar has no value; set one of its kinds");
}

// What a node's `text` would be as a scalar of `kind`. The node may be of any other kind.
v1::Value GuessScalar(v1::Value::KindCase kind, std::string_view text) {
  v1::Value scalar;
  if (kind == v1::Value::kText) scalar.set_text(text);
  if (kind == v1::Value::kInteger) scalar.set_integer(ParseInt64(text).value_or(0));
  if (kind == v1::Value::kBlob) absl::Base64Unescape(text, scalar.mutable_blob());
  if (kind == v1::Value::kBoolean) scalar.set_boolean(text == "true");
  if (kind == v1::Value::kGuid) scalar.set_guid(text);
  if (kind == v1::Value::kDate) scalar.set_date(text);
  if (kind == v1::Value::kInstant) scalar.set_instant(text);
  if (kind == v1::Value::kDecimal) {
    const std::optional<ExactNumber> number = ExactNumber::Parse(text);
    const std::optional<Decimal> decimal = number ? number->AsDecimal() : std::nullopt;
    if (decimal) scalar.set_decimal(decimal->ToString());
  }
  return scalar;
}

}  // namespace

absl::Status WriteScalarValue(const v1::Value& scalar, JsonWriter& out) {
  const std::vector<ScalarContract>& contracts = ScalarContracts();
  const auto found = std::ranges::find(contracts, scalar.kind_case(), &ScalarContract::kind);
  if (found != contracts.end()) found->contract.OpenConcrete(out);
  ABSL_RETURN_IF_ERROR(WriteScalarNode(scalar, out));  // It refuses the kinds without a contract.
  out.Raw("}");
  return absl::OkStatus();
}

std::optional<v1::Value> AsScalar(JsonValue value, std::string_view stored) {
  const std::optional<JsonValue> node = value.Find("value");
  if (!node) return std::nullopt;
  for (const auto& [kind, contract] : ScalarContracts()) {
    if (!contract.Governs(stored)) continue;
    v1::Value scalar = GuessScalar(kind, node->Find("$value")->Text());
    std::string again;
    JsonWriter out(Serialisation::kStored, again);
    if (WriteScalarValue(scalar, out).ok() && again == stored) return scalar;
  }
  return std::nullopt;
}

}  // namespace inkwell::storage
