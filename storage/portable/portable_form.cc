#include "storage/portable/portable_form.h"

#include <absl/strings/str_cat.h>

#include <array>

#include "storage/portable/contract.h"
#include "storage/portable/node.h"

namespace inkwell::storage {
namespace {

constexpr std::string_view kBeforeNode = R"(,"state":"concrete","value":)";
constexpr std::string_view kEndOfNull = R"(,"state":"null"})";

absl::Status WriteStart(JsonValue contract, JsonWriter& out) {
  out.Raw(R"({"contract":)");
  return WriteContract(contract, out);
}

}  // namespace

absl::Status WritePortableValue(JsonValue value, JsonWriter& out) {
  static constexpr std::array<std::string_view, 3> kKeys = {"contract", "state", "value"};
  ABSL_RETURN_IF_ERROR(value.ExpectOnly(kKeys));
  ABSL_ASSIGN_OR_RETURN(const JsonValue contract, value.Member("contract"));
  ABSL_RETURN_IF_ERROR(WriteStart(contract, out));

  ABSL_ASSIGN_OR_RETURN(const JsonValue state, value.Member("state", JsonType::kString));
  if (state.Text() == "null") {
    if (const auto node = value.Find("value")) return node->Refuse("the state null has no value");
    out.Raw(kEndOfNull);
    return absl::OkStatus();
  }
  if (state.Text() != "concrete") {
    return state.Refuse("only the states concrete and null can be committed");
  }

  ABSL_ASSIGN_OR_RETURN(const JsonValue node, value.Member("value"));
  out.Raw(kBeforeNode);
  ABSL_RETURN_IF_ERROR(WriteNode(node, out));
  if (!node.Find("$value")) {
    return node.Refuse("null and undefined belong inside an array or object; use the state null");
  }
  out.Raw("}");
  return absl::OkStatus();
}

FixedContract::FixedContract(std::string_view type) {
  const JsonTree contract = JsonTree::Parse(absl::StrCat(R"({"type":)", type, "}"), 2).value();
  JsonWriter stored(Serialisation::kStored, start_.stored);
  JsonWriter canonical(Serialisation::kCanonical, start_.canonical);
  WriteStart(contract.Root(), stored).IgnoreError();
  WriteStart(contract.Root(), canonical).IgnoreError();
}

void FixedContract::OpenConcrete(JsonWriter& out) const { out.Raw(Start(out), kBeforeNode); }

void FixedContract::WriteNull(JsonWriter& out) const { out.Raw(Start(out), kEndOfNull); }

}  // namespace inkwell::storage
