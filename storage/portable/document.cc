#include "storage/portable/document.h"

#include <array>
#include <utility>

#include "storage/errors.h"
#include "storage/portable/depth.h"
#include "storage/portable/json_form.h"
#include "storage/portable/portable_form.h"
#include "storage/portable/scalar_form.h"

namespace inkwell::storage {
namespace {

// Enough for a contract and a short value, so that most documents allocate once.
constexpr size_t kUsualOverhead = 320;

template <typename Source, typename Write>
absl::StatusOr<PortableJson> WriteBoth(const Source& source, size_t source_size, Write write) {
  PortableJson json;
  json.stored.reserve(source_size + kUsualOverhead);
  JsonWriter stored(Serialisation::kStored, json.stored);
  ABSL_RETURN_IF_ERROR(write(source, stored));
  json.canonical.reserve(json.stored.size());
  JsonWriter canonical(Serialisation::kCanonical, json.canonical);
  ABSL_RETURN_IF_ERROR(write(source, canonical));
  return json;
}

absl::Status ReadDocument(JsonValue value, size_t size_hint, v1::Document& document) {
  std::string normal;
  normal.reserve(size_hint);
  JsonWriter out(Serialisation::kStored, normal);
  ABSL_RETURN_IF_ERROR(WritePortableValue(value, out));
  if (std::optional<v1::Value> scalar = AsScalar(value, normal)) {
    *document.mutable_scalar() = *std::move(scalar);
  } else if (std::optional<std::string> plain = AsPlainJson(value, normal)) {
    document.set_json(*std::move(plain));
  } else {
    document.set_portable_json(std::move(normal));
  }
  return absl::OkStatus();
}

absl::Status ReadItem(std::string_view stored, v1::Document& document) {
  ABSL_ASSIGN_OR_RETURN(const JsonTree tree, JsonTree::Parse(stored, kMaxPayloadDepth));
  return ReadDocument(tree.Root(), stored.size(), document);
}

absl::Status ReadText(JsonValue object, std::string_view key, std::string& text) {
  ABSL_ASSIGN_OR_RETURN(const JsonValue member, object.Member(key, JsonType::kString));
  text = member.Text();
  return absl::OkStatus();
}

absl::Status ReadAddress(JsonValue json, v1::Address& address) {
  ABSL_RETURN_IF_ERROR(
      json.ExpectOnly(std::to_array<std::string_view>({"target", "partition", "id"})));
  ABSL_RETURN_IF_ERROR(ReadText(json, "target", *address.mutable_target()));
  ABSL_RETURN_IF_ERROR(ReadText(json, "partition", *address.mutable_partition()));
  return ReadText(json, "id", *address.mutable_id());
}

absl::Status ReadReference(JsonValue json, v1::Receipt& receipt) {
  ABSL_RETURN_IF_ERROR(
      json.ExpectOnly(std::to_array<std::string_view>({"address", "fingerprint"})));
  ABSL_ASSIGN_OR_RETURN(const JsonValue address, json.Member("address"));
  ABSL_RETURN_IF_ERROR(ReadAddress(address, *receipt.mutable_address()));
  return ReadText(json, "fingerprint", *receipt.mutable_fingerprint());
}

absl::Status ReadReceipt(std::string_view stored, v1::Receipt& receipt) {
  ABSL_ASSIGN_OR_RETURN(const JsonTree tree, JsonTree::Parse(stored, kMaxPayloadDepth));
  const JsonValue json = tree.Root();
  ABSL_RETURN_IF_ERROR(json.ExpectOnly(std::to_array<std::string_view>({"reference", "result"})));
  ABSL_ASSIGN_OR_RETURN(const JsonValue reference, json.Member("reference"));
  ABSL_RETURN_IF_ERROR(ReadReference(reference, receipt));
  ABSL_ASSIGN_OR_RETURN(const JsonValue result, json.Member("result"));
  return ReadDocument(result, stored.size(), *receipt.mutable_result());
}

absl::Status AsCorrupt(const absl::Status& status, std::string_view what) {
  if (status.ok()) return status;
  return kCorrupt("a stored ", what, " is damaged: ", ToError(status).message());
}

}  // namespace

absl::StatusOr<PortableJson> EncodeDocument(const v1::Document& document) {
  if (document.has_scalar()) {
    return WriteBoth(document.scalar(), document.scalar().text().size(), WriteScalarValue);
  }
  if (document.has_json()) {
    ABSL_ASSIGN_OR_RETURN(const JsonTree tree, ParsePlainJson(document.json()));
    return WriteBoth(tree.Root(), document.json().size(), WritePlainValue);
  }
  if (document.has_portable_json()) {
    const std::string_view text = document.portable_json();
    ABSL_ASSIGN_OR_RETURN(const JsonTree tree, JsonTree::Parse(text, kMaxPortableDepth));
    return WriteBoth(tree.Root(), text.size(), WritePortableValue);
  }
  return kInvalidValue("the document is empty; set scalar, json or portable_json");
}

absl::Status DecodeDocument(std::string_view stored, v1::Document& document) {
  return AsCorrupt(ReadItem(stored, document), "value");
}

std::string EncodeReceipt(const v1::Address& address, std::string_view fingerprint,
                          const PortableJson& result) {
  std::string payload;
  payload.reserve(result.stored.size() + kUsualOverhead);
  JsonWriter out(Serialisation::kStored, payload);
  out.Raw(R"({"reference":{"address":{"target":)");
  out.String(address.target());
  out.Raw(R"(,"partition":)");
  out.String(address.partition());
  out.Raw(R"(,"id":)");
  out.String(address.id());
  out.Raw(R"(},"fingerprint":)");
  out.String(fingerprint);
  out.Raw(R"(},"result":)", result.stored, "}");
  return payload;
}

absl::Status DecodeReceipt(std::string_view stored, v1::Receipt& receipt) {
  return AsCorrupt(ReadReceipt(stored, receipt), "receipt");
}

}  // namespace inkwell::storage
