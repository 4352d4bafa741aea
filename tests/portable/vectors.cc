#include "tests/portable/vectors.h"

#include <fstream>
#include <nlohmann/json.hpp>

namespace inkwell::test {
namespace {

using Json = nlohmann::json;

v1::Address ToAddress(const Json& json) {
  v1::Address address;
  address.set_target(json.at("target").get<std::string>());
  address.set_partition(json.at("partition").get<std::string>());
  address.set_id(json.at("id").get<std::string>());
  return address;
}

v1::CommitRequest ToRequest(const Json& intent) {
  v1::CommitRequest request;
  *request.mutable_receipt_address() = ToAddress(intent.at("receiptAddress"));
  request.mutable_result()->set_portable_json(intent.at("result").dump());
  for (const Json& json : intent.at("writes")) {
    v1::Write& write = *request.add_writes();
    *write.mutable_address() = ToAddress(json.at("address"));
    write.mutable_value()->set_portable_json(json.at("value").dump());
    if (const Json& token = json.at("expectedToken"); !token.is_null()) {
      write.set_expected_token(token.at("value").get<std::string>());
    }
  }
  for (const Json& json : intent.at("queryDependencies")) {
    v1::QueryDependency& dependency = *request.add_query_dependencies();
    dependency.set_query_fingerprint(json.at("queryFingerprint").get<std::string>());
    if (const Json& guard = json.at("guard"); !guard.is_null()) {
      *dependency.mutable_guard() = ToAddress(guard);
    }
  }
  return request;
}

}  // namespace

std::vector<CommitVector> LoadCommitVectors() {
  const Json file = Json::parse(std::ifstream("tests/vectors/commits.json"));
  std::vector<CommitVector> vectors;
  for (const Json& json : file.at("cases")) {
    CommitVector& vector = vectors.emplace_back();
    vector.name = json.at("name");
    vector.request = ToRequest(json.at("intent"));
    vector.canonical_json = json.at("canonical_json");
    vector.fingerprint = json.at("fingerprint");
    for (const Json& row : json.at("rows")) {
      vector.rows.push_back({ToAddress(row), row.at("kind"), row.at("payload")});
    }
  }
  return vectors;
}

}  // namespace inkwell::test
