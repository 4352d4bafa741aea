#include "storage/portable/json_form.h"

#include <absl/base/no_destructor.h>
#include <absl/strings/str_cat.h>

#include "base/text.h"
#include "storage/portable/depth.h"
#include "storage/portable/node.h"
#include "storage/portable/portable_form.h"

namespace inkwell::storage {
namespace {

const FixedContract& AnyJson() {
  static const absl::NoDestructor<FixedContract> kContract(R"({"$type":"json","kind":"Any"})");
  return *kContract;
}

bool WriteNumberNode(std::string_view text, JsonWriter& out) {
  if (const std::optional<int64_t> whole = ParseInt64(text)) {
    WriteInt64Node(*whole, out);
    return true;
  }
  const std::optional<ExactNumber> number = ExactNumber::Parse(text);
  if (!number) return false;
  if (WriteDecimalNode(*number, out)) return true;
  const std::optional<double> real = number->AsDouble();
  if (real) WriteDoubleNode(*real, out);
  return real.has_value();
}

absl::Status WritePlainAsNode(JsonValue plain, JsonWriter& out) {
  switch (plain.Type()) {
    case JsonType::kNull:
      WriteEmptyNode("null", out);
      break;
    case JsonType::kBoolean:
      WriteBoolNode(plain.Text() == "true", out);
      break;
    case JsonType::kString:
      WriteTextNode("string", plain.Text(), out);
      break;
    case JsonType::kNumber:
      if (WriteNumberNode(plain.Text(), out)) break;
      return plain.Refuse(absl::StrCat("no int64, decimal or double holds ", Excerpt(plain.Text()),
                                       " exactly; round it or send it as a string"));
    case JsonType::kArray:
    case JsonType::kObject:
      return WriteContainerNode(plain, WritePlainAsNode, out);
  }
  return absl::OkStatus();
}

// The nearest plain JSON to a valid node. Kinds that JSON lacks are lost.
absl::Status WriteNodeAsPlain(JsonValue node, JsonWriter& out) {
  const std::string_view kind = node.Find("$kind")->Text();
  const std::optional<JsonValue> value = node.Find("$value");
  if (kind == "array") {
    return out.List("[]", value->Children(),
                    [&](JsonValue element) { return WriteNodeAsPlain(element, out); });
  }
  if (kind == "object") {
    ABSL_ASSIGN_OR_RETURN(const std::vector<JsonValue> members, value->SortedMembers());
    return out.List("{}", members, [&](JsonValue member) {
      out.Raw(MinimalJsonString(member.Key()), ":");
      return WriteNodeAsPlain(member, out);
    });
  }
  if (!value) {
    out.Raw("null");
  } else if (kind == "bool") {
    out.Raw(value->Text());
  } else if (kind == "int64" || kind == "decimal") {
    out.Raw(ExactNumber::Parse(value->Text())->AsPlain());
  } else if (kind == "double") {
    out.Raw(ExactNumber::Shortest(*ParseDouble(value->Text())).AsCanonical());
  } else {
    out.Raw(MinimalJsonString(value->Text()));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<JsonTree> ParsePlainJson(std::string_view text) {
  constexpr size_t kMaxTokens = 1'000'000;  // Each value is stored with some 30 bytes around it.
  return JsonTree::Parse(text, kMaxPlainDepth, kMaxTokens);
}

absl::Status WritePlainValue(JsonValue plain, JsonWriter& out) {
  if (plain.Type() == JsonType::kNull) {
    AnyJson().WriteNull(out);
    return absl::OkStatus();
  }
  AnyJson().OpenConcrete(out);
  ABSL_RETURN_IF_ERROR(WritePlainAsNode(plain, out));
  out.Raw("}");
  return absl::OkStatus();
}

std::optional<std::string> AsPlainJson(JsonValue value, std::string_view stored) {
  if (!AnyJson().Governs(stored)) return std::nullopt;
  const std::optional<JsonValue> node = value.Find("value");
  if (!node) return "null";

  std::string plain;
  JsonWriter plain_out(Serialisation::kStored, plain);
  if (!WriteNodeAsPlain(*node, plain_out).ok()) return std::nullopt;

  const absl::StatusOr<JsonTree> tree = ParsePlainJson(plain);
  std::string again;
  again.reserve(stored.size());
  JsonWriter out(Serialisation::kStored, again);
  if (tree.ok() && WritePlainValue(tree->Root(), out).ok() && again == stored) return plain;
  return std::nullopt;
}

}  // namespace inkwell::storage
