#include "storage/commits/intent.h"

#include <algorithm>

#include "base/sha256.h"
#include "base/text.h"
#include "storage/dotnet/json_string.h"
#include "storage/dotnet/strings.h"
#include "storage/errors.h"
#include "storage/portable/document.h"

namespace inkwell::storage {
namespace {

struct EncodedWrite {
  const v1::Write* request;
  PortableJson value;

  const v1::Address& address() const { return request->address(); }
};

bool AddressLess(const v1::Address& a, const v1::Address& b) {
  if (a.target() != b.target()) return OrdinalLess(a.target(), b.target());
  if (a.partition() != b.partition()) return OrdinalLess(a.partition(), b.partition());
  return OrdinalLess(a.id(), b.id());
}

// The .NET adapter checks the rows of these targets, and takes a foreign change for corruption.
absl::Status CheckWritable(const v1::Address& address, std::string_view field) {
  ABSL_RETURN_IF_ERROR(CheckAddress(address, field));
  if (address.target() != "cohesive.processes.aggregate/v1" &&
      address.target() != "cohesive.ingestion.work/v1") {
    return absl::OkStatus();
  }
  return kReservedTarget("only the .NET adapter may write to the target ", address.target());
}

absl::StatusOr<PortableJson> EncodeWrite(const v1::Write& write) {
  ABSL_RETURN_IF_ERROR(CheckWritable(write.address(), "address"));
  if (write.has_expected_token() && IsBlank(write.expected_token())) {
    return kInvalidRequest("`expected_token` is blank; leave it unset to create the item");
  }
  return EncodeDocument(write.value());
}

absl::StatusOr<std::vector<EncodedWrite>> SortedWrites(const v1::CommitRequest& request,
                                                       size_t max_size) {
  if (request.writes().empty()) return kInvalidRequest("a commit needs at least one write");
  std::vector<EncodedWrite> writes;
  size_t size = 0;
  for (const v1::Write& write : request.writes()) {
    absl::StatusOr<PortableJson> value = EncodeWrite(write);
    if (!value.ok()) return WithContext(value.status(), absl::StrCat("write ", writes.size()));
    size += value->stored.size();
    if (size > max_size) {
      return PastLimit(kRequestTooLarge, "the writes are too large as they would be stored",
                       "max-request-size", max_size);
    }
    writes.push_back({&write, *std::move(value)});
  }
  std::ranges::sort(writes, AddressLess, &EncodedWrite::address);
  const auto repeated =
      std::ranges::adjacent_find(writes, std::not_fn(AddressLess), &EncodedWrite::address);
  if (repeated == writes.end()) return writes;
  return kInvalidRequest("the item \"", Excerpt(repeated->address().id()), "\" is written twice");
}

void AppendAddress(const v1::Address& address, std::string& json) {
  AppendRelaxedJsonString(address.id(), json += R"({"id":)");
  AppendRelaxedJsonString(address.partition(), json += R"(,"partition":)");
  AppendRelaxedJsonString(address.target(), json += R"(,"target":)");
  json += '}';
}

// Of the canonical JSON, which is hashed as it is made, since it is as large as all the writes.
std::string HashOf(const v1::CommitRequest& request, const std::vector<EncodedWrite>& writes,
                   const PortableJson& result) {
  constexpr size_t kPiece = 16 * kKiB;
  Sha256 hash;
  std::string json;
  json.reserve(kKiB);
  const auto begin_element = [&](std::string_view start) {
    if (json.back() != '[') json += ',';
    if (json.size() >= kPiece) {
      hash.Add(json);
      json.clear();
    }
    json += start;
  };
  json += R"({"formatVersion":1,"queryDependencies":[)";
  for (const v1::QueryDependency& dependency : request.query_dependencies()) {
    begin_element(dependency.has_guard() ? R"({"guard":)" : R"({"guard":null)");
    if (dependency.has_guard()) AppendAddress(dependency.guard(), json);
    AppendRelaxedJsonString(dependency.query_fingerprint(), json += R"(,"queryFingerprint":)");
    json += '}';
  }
  AppendAddress(request.receipt_address(), json += R"(],"receiptAddress":)");
  absl::StrAppend(&json, R"(,"result":)", result.canonical, R"(,"writes":[)");
  for (const EncodedWrite& write : writes) {
    begin_element(R"({"address":)");
    AppendAddress(write.address(), json);
    if (write.request->has_expected_token()) {
      AppendRelaxedJsonString(write.request->expected_token(),
                              json += R"(,"expectedToken":{"value":)");
      json += '}';
    } else {
      json += R"(,"expectedToken":null)";
    }
    absl::StrAppend(&json, R"(,"value":)", write.value.canonical, "}");
  }
  hash.Add(json += "]}");
  return hash.Finish();
}

// `given` in the form that a replay would answer with.
absl::Status Normalise(const v1::Document& given, const PortableJson& encoded, v1::Document& out) {
  const v1::Value& scalar = given.scalar();
  if (!scalar.has_text() && !scalar.has_integer() && !scalar.has_boolean() && !scalar.has_blob()) {
    return DecodeDocument(encoded.stored, out);
  }
  out = given;  // These have one spelling.
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckAddress(const v1::Address& address, std::string_view field) {
  if (!IsBlank(address.target()) && !IsBlank(address.partition()) && !IsBlank(address.id())) {
    return absl::OkStatus();
  }
  return kInvalidRequest("`", field, "` needs a target, a partition and an id that are not blank");
}

absl::StatusOr<Intent> Intent::From(const v1::CommitRequest& request, const Settings& settings) {
  ABSL_RETURN_IF_ERROR(CheckWritable(request.receipt_address(), "receipt_address"));
  ABSL_ASSIGN_OR_RETURN(std::vector<EncodedWrite> writes,
                        SortedWrites(request, settings.max_request_size));
  const absl::StatusOr<PortableJson> result = EncodeDocument(request.result());
  if (!result.ok()) return WithContext(result.status(), "result");

  Intent intent;
  for (const v1::QueryDependency& dependency : request.query_dependencies()) {
    if (IsBlank(dependency.query_fingerprint())) {
      return kInvalidRequest("a dependency's `query_fingerprint` is blank");
    }
    if (dependency.has_guard()) {
      ABSL_RETURN_IF_ERROR(CheckAddress(dependency.guard(), "guard"));
    }
    intent.guards_are_written &=
        std::ranges::binary_search(writes, dependency.guard(), AddressLess, &EncodedWrite::address);
  }
  v1::Receipt& receipt = intent.receipt;
  *receipt.mutable_address() = request.receipt_address();
  receipt.set_fingerprint(
      absl::StrCat("storage-commit/v1/sha256/", HashOf(request, writes, *result)));
  ABSL_RETURN_IF_ERROR(Normalise(request.result(), *result, *receipt.mutable_result()));
  intent.receipt_payload = EncodeReceipt(receipt.address(), receipt.fingerprint(), *result);
  intent.writes.reserve(writes.size());
  for (EncodedWrite& write : writes) {
    intent.writes.push_back({write.request, std::move(write.value.stored)});
  }
  return intent;
}

}  // namespace inkwell::storage
