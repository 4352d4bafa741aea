#include "storage/portable/contract.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "storage/portable/number.h"

namespace inkwell::storage {
namespace {

using WriteFunction = absl::Status (*)(JsonValue, JsonWriter&);

struct MemberRule {
  static constexpr std::string_view kRequired = "required";
  static constexpr std::string_view kOmitted = "omitted";  // Unless present and not null.

  std::string_view key;
  WriteFunction write;
  std::string_view if_absent = kRequired;  // One of the above, or the JSON to write.
};

// `in_stored_order` lists every member that the object may have.
absl::Status WriteRecord(JsonValue object, std::initializer_list<MemberRule> in_stored_order,
                         JsonWriter& out) {
  std::vector<std::string_view> keys;
  std::vector<MemberRule> rules;
  for (const MemberRule& rule : in_stored_order) {
    keys.push_back(rule.key);
    const std::optional<JsonValue> member = object.Find(rule.key);
    const bool has_value = member && member->Type() != JsonType::kNull;
    if (has_value || rule.if_absent != MemberRule::kOmitted) rules.push_back(rule);
  }
  ABSL_RETURN_IF_ERROR(object.ExpectOnly(keys));
  if (out.IsCanonical()) std::ranges::sort(rules, {}, &MemberRule::key);
  return out.List("{}", rules, [&](const MemberRule& rule) -> absl::Status {
    out.Key(rule.key);
    if (rule.if_absent != MemberRule::kRequired && !object.Find(rule.key)) {
      out.Raw(rule.if_absent);
      return absl::OkStatus();
    }
    ABSL_ASSIGN_OR_RETURN(const JsonValue member, object.Member(rule.key));
    return rule.write(member, out);
  });
}

template <WriteFunction kWrite>
absl::Status WriteOrNull(JsonValue value, JsonWriter& out) {
  if (value.Type() != JsonType::kNull) return kWrite(value, out);
  out.Raw("null");
  return absl::OkStatus();
}

template <WriteFunction kWrite>
absl::Status WriteArrayOf(JsonValue value, JsonWriter& out) {
  ABSL_RETURN_IF_ERROR(value.Expect(JsonType::kArray));
  return out.List("[]", value.Children(), [&](JsonValue element) { return kWrite(element, out); });
}

absl::Status WriteText(JsonValue value, JsonWriter& out) {
  ABSL_RETURN_IF_ERROR(value.Expect(JsonType::kString));
  out.String(value.Text());
  return absl::OkStatus();
}

template <const std::string_view& kWords>
absl::Status WriteOneOf(JsonValue value, JsonWriter& out) {
  for (const std::string_view word : absl::StrSplit(kWords, ", ")) {
    if (word == value.Text()) return WriteText(value, out);
  }
  return value.Refuse(absl::StrCat("expected one of ", kWords));
}

// Any JSON. A stored payload keeps its member order and the spelling of its numbers.
absl::Status WriteOpaque(JsonValue value, JsonWriter& out) {
  if (value.Type() == JsonType::kString) return WriteText(value, out);
  if (value.Type() == JsonType::kArray) return WriteArrayOf<WriteOpaque>(value, out);
  if (value.Type() == JsonType::kObject) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<JsonValue> sorted, value.SortedMembers());
    return out.List("{}", out.IsCanonical() ? sorted : value.Children(), [&](JsonValue member) {
      out.Key(member.Key());
      return WriteOpaque(member, out);
    });
  }
  if (value.Type() == JsonType::kNumber && out.IsCanonical()) {
    const std::optional<ExactNumber> number = ExactNumber::Parse(value.Text());
    if (!number) return value.Refuse("the exponent is out of range");
    out.Raw(number->AsCanonical());
  } else {
    out.Raw(value.Text());
  }
  return absl::OkStatus();
}

absl::Status WriteAnnotations(JsonValue value, JsonWriter& out) {
  ABSL_RETURN_IF_ERROR(value.Expect(JsonType::kObject));
  return WriteOpaque(value, out);
}

constexpr std::string_view kScalarKinds =
    "Bool, Int32, Int64, Decimal, String, Guid, Date, DateTime, Instant, Bytes";
constexpr std::string_view kFormats =
    "None, Uuid, IsoDate, IsoDateTime, IsoInstant, CurrencyCode, CountryCode, Email, Uri, Base64";
constexpr std::string_view kJsonKinds = "Any, Object, Array, String, Number, Boolean";
constexpr std::string_view kCardinalities = "Single, Many";
constexpr std::string_view kPresences = "Required, Optional";
constexpr std::string_view kNullabilities = "NonNullable, Nullable";

constexpr MemberRule kCardinality{"cardinality", WriteOneOf<kCardinalities>, R"("Single")"};
constexpr MemberRule kPresence{"presence", WriteOneOf<kPresences>, R"("Required")"};
constexpr MemberRule kNullability{"nullability", WriteOneOf<kNullabilities>, R"("NonNullable")"};

absl::Status WriteType(JsonValue type, JsonWriter& out);

absl::Status WriteField(JsonValue field, JsonWriter& out) {
  return WriteRecord(field,
                     {{"name", WriteText},
                      {"type", WriteType},
                      kCardinality,
                      kPresence,
                      kNullability,
                      {"annotations", WriteAnnotations, "{}"}},
                     out);
}

absl::Status WriteInferenceDiagnostic(JsonValue diagnostic, JsonWriter& out) {
  return WriteRecord(diagnostic,
                     {{"reason", WriteText}, {"message", WriteText, MemberRule::kOmitted}}, out);
}

absl::Status WriteType(JsonValue type, JsonWriter& out) {
  using Rule = MemberRule;
  ABSL_ASSIGN_OR_RETURN(const JsonValue tag, type.Member("$type", JsonType::kString));
  const std::string_view name = tag.Text();
  const auto with = [&](const auto&... rules) {
    return WriteRecord(type, {{"$type", WriteText}, rules...}, out);
  };
  if (name == "scalar") {
    return with(Rule{"kind", WriteOneOf<kScalarKinds>},
                Rule{"format", WriteOneOf<kFormats>, R"("None")"});
  }
  if (name == "enum")
    return with(Rule{"name", WriteText}, Rule{"members", WriteArrayOf<WriteText>});
  if (name == "entityRef") return with(Rule{"entity", WriteText});
  if (name == "quantity") {
    return with(Rule{"quantity", WriteText},
                Rule{"baseKind", WriteOneOf<kScalarKinds>, R"("Decimal")"});
  }
  if (name == "json") return with(Rule{"kind", WriteOneOf<kJsonKinds>});
  if (name == "array") return with(Rule{"elementType", WriteType});
  if (name == "object") return with(Rule{"fields", WriteArrayOf<WriteField>});
  if (name == "named") return with(Rule{"typeId", WriteText});
  if (name == "opaque") {
    return with(Rule{"runtimeType", WriteText},
                Rule{"inferenceDiagnostic", WriteInferenceDiagnostic, Rule::kOmitted});
  }
  return tag.Refuse(
      "expected one of scalar, enum, entityRef, quantity, json, array, object, named, opaque");
}

absl::Status WriteShape(JsonValue shape, JsonWriter& out) {
  return WriteRecord(shape, {{"graphId", WriteText}, {"shapeId", WriteText}}, out);
}

}  // namespace

absl::Status WriteContract(JsonValue contract, JsonWriter& out) {
  return WriteRecord(contract,
                     {{"type", WriteOrNull<WriteType>, "null"},
                      {"shape", WriteOrNull<WriteShape>, "null"},
                      kCardinality,
                      kPresence,
                      kNullability},
                     out);
}

}  // namespace inkwell::storage
