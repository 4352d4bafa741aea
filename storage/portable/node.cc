#include "storage/portable/node.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>

#include "storage/portable/clock_text.h"
#include "storage/scalars/time.h"

namespace inkwell::storage {
namespace {

void OpenNode(std::string_view kind, JsonWriter& out) {
  out.Raw(R"({"$kind":")", kind, R"(","$value":)");
}

template <typename... Parts>
void WriteRawNode(std::string_view kind, JsonWriter& out, const Parts&... value) {
  OpenNode(kind, out);
  out.Raw(value..., "}");
}

// A kind that holds no other nodes. `write` returns false if the text is not as `expected`.
struct LeafKind {
  std::string_view name;
  JsonType type;
  std::string_view expected;
  bool (*write)(std::string_view name, std::string_view text, JsonWriter& out);
};

bool RewriteBool(std::string_view, std::string_view text, JsonWriter& out) {
  WriteBoolNode(text == "true", out);
  return true;
}

bool RewriteInt64(std::string_view, std::string_view text, JsonWriter& out) {
  const std::optional<int64_t> value = ParseInt64(text);
  if (value) WriteInt64Node(*value, out);
  return value.has_value();
}

bool RewriteDecimal(std::string_view, std::string_view text, JsonWriter& out) {
  const std::optional<ExactNumber> number = ExactNumber::Parse(text);
  return number && WriteDecimalNode(*number, out);
}

bool RewriteDouble(std::string_view, std::string_view text, JsonWriter& out) {
  const std::optional<double> value = ParseDouble(text);
  if (value) WriteDoubleNode(*value, out);
  return value.has_value();
}

bool RewriteBytes(std::string_view, std::string_view text, JsonWriter& out) {
  std::string bytes;
  if (!absl::Base64Unescape(text, &bytes) || absl::Base64Escape(bytes) != text) return false;
  WriteBytesNode(text, out);
  return true;
}

template <bool (*kIsValid)(std::string_view)>
bool RewriteText(std::string_view name, std::string_view text, JsonWriter& out) {
  if (!kIsValid(text)) return false;
  WriteTextNode(name, text, out);
  return true;
}

bool IsAnyText(std::string_view) { return true; }

template <typename Scalar>
bool IsStored(std::string_view text) {
  return Scalar::ParseStored(text).ok();
}

constexpr auto kLeafKinds = std::to_array<LeafKind>({
    {"string", JsonType::kString, "text", RewriteText<IsAnyText>},
    {"int64", JsonType::kString, "a whole number within 64 bits", RewriteInt64},
    {"bool", JsonType::kBoolean, "true or false", RewriteBool},
    {"decimal", JsonType::kString, "a number within 96 bits and 28 fraction digits",
     RewriteDecimal},
    {"double", JsonType::kNumber, "a number within the range of a double", RewriteDouble},
    {"bytes", JsonType::kString, "standard base64 with padding", RewriteBytes},
    {"dateOnly", JsonType::kString, "a date as yyyy-MM-dd", RewriteText<IsStored<Date>>},
    {"dateTimeOffset", JsonType::kString, "a time as yyyy-MM-ddTHH:mm:ss.fffffff+HH:mm",
     RewriteText<IsStored<Instant>>},
    {"timeOnly", JsonType::kString, "a time as HH:mm:ss.fffffff", RewriteText<IsTimeOnly>},
    {"timeSpan", JsonType::kString,
     "a span as [-][d.]hh:mm:ss[.fffffff], with days and fraction only if not zero",
     RewriteText<IsTimeSpan>},
});

absl::Status RefuseUnknownKind(JsonValue kind) {
  const auto name = [](std::string* out, const LeafKind& leaf) { *out += leaf.name; };
  return kind.Refuse(absl::StrCat("expected one of null, undefined, array, object, ",
                                  absl::StrJoin(kLeafKinds, ", ", name)));
}

}  // namespace

void WriteEmptyNode(std::string_view kind, JsonWriter& out) {
  out.Raw(R"({"$kind":")", kind, R"("})");
}

void WriteBoolNode(bool value, JsonWriter& out) {
  WriteRawNode("bool", out, value ? "true" : "false");
}

void WriteInt64Node(int64_t value, JsonWriter& out) {
  WriteTextNode("int64", absl::AlphaNum(value).Piece(), out);
}

void WriteDoubleNode(double value, JsonWriter& out) {
  const ExactNumber number = ExactNumber::Shortest(value);
  WriteRawNode("double", out, out.IsCanonical() ? number.AsCanonical() : number.AsStoredDouble());
}

void WriteBytesNode(std::string_view base64, JsonWriter& out) {
  WriteRawNode("bytes", out, "\"", base64, "\"");  // Unlike in text, `+` is never escaped.
}

void WriteTextNode(std::string_view kind, std::string_view text, JsonWriter& out) {
  OpenNode(kind, out);
  out.String(text);
  out.Raw("}");
}

bool WriteDecimalNode(const ExactNumber& number, JsonWriter& out) {
  const std::optional<Decimal> decimal = number.AsDecimal();
  if (!decimal) return false;
  if (const std::optional<int64_t> whole = decimal->AsInt64()) {
    WriteInt64Node(*whole, out);
  } else {
    WriteTextNode("decimal", number.AsStoredDecimal(), out);
  }
  return true;
}

absl::Status WriteContainerNode(JsonValue container,
                                absl::FunctionRef<absl::Status(JsonValue, JsonWriter&)> write_child,
                                JsonWriter& out) {
  const bool is_array = container.Type() == JsonType::kArray;
  ABSL_ASSIGN_OR_RETURN(const std::vector<JsonValue> children,
                        is_array ? container.Children() : container.SortedMembers());
  OpenNode(is_array ? "array" : "object", out);
  ABSL_RETURN_IF_ERROR(out.List(is_array ? "[]" : "{}", children, [&](JsonValue child) {
    if (!is_array) out.Key(child.Key());
    return write_child(child, out);
  }));
  out.Raw("}");
  return absl::OkStatus();
}

absl::Status WriteNode(JsonValue node, JsonWriter& out) {
  static constexpr std::array<std::string_view, 2> kKeys = {"$kind", "$value"};
  ABSL_ASSIGN_OR_RETURN(const JsonValue kind, node.Member("$kind", JsonType::kString));
  const std::string_view name = kind.Text();
  if (name == "null" || name == "undefined") {
    WriteEmptyNode(name, out);
    return node.ExpectOnly(std::span(kKeys).first(1));
  }
  ABSL_RETURN_IF_ERROR(node.ExpectOnly(kKeys));
  if (name == "array" || name == "object") {
    const JsonType type = name == "array" ? JsonType::kArray : JsonType::kObject;
    ABSL_ASSIGN_OR_RETURN(const JsonValue container, node.Member("$value", type));
    return WriteContainerNode(container, WriteNode, out);
  }
  const auto leaf = std::ranges::find(kLeafKinds, name, &LeafKind::name);
  if (leaf == kLeafKinds.end()) return RefuseUnknownKind(kind);
  ABSL_ASSIGN_OR_RETURN(const JsonValue value, node.Member("$value", leaf->type));
  if (leaf->write(name, value.Text(), out)) return absl::OkStatus();
  return value.Refuse(absl::StrCat("expected ", leaf->expected));
}

}  // namespace inkwell::storage
