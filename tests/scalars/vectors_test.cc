// The cases computed with the .NET runtime. The API can express each of them: a .NET string is
// `text`, or `guid` when it is decoded as one, and an int64 decoded as a decimal is a `decimal`.
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>

#include <nlohmann/json.hpp>

#include "client/statement.h"
#include "storage/errors.h"
#include "storage/scalars/codec.h"
#include "tests/support/matchers.h"
#include "tests/support/temp_directory.h"

namespace inkwell::test {
namespace {

using Json = nlohmann::json;

v1::ScalarKind KindCalled(const std::string& type) {
  const std::string words = absl::StrReplaceAll(type, {{"Time", "_Time"}, {"Ref", "_Ref"}});
  v1::ScalarKind kind{};
  EXPECT_TRUE(v1::ScalarKind_Parse("SCALAR_KIND_" + absl::AsciiStrToUpper(words), &kind));
  return kind;
}

v1::Contract ContractOf(const Json& json) {
  v1::Contract contract = ContractFor("x", KindCalled(json.at("type")));
  contract.set_nullable(json.value("nullable", false));
  for (const Json& member : json.value("members", Json::array())) {
    contract.add_enum_members(member.get<std::string>());
  }
  if (json.contains("base")) contract.set_quantity_base(KindCalled(json.at("base")));
  return contract;
}

std::string DecimalText(const Json& json) {
  const size_t scale = json.at("scale");
  std::string text = absl::StrFormat("%*s", scale + 1, json.at("coefficient").get<std::string>());
  std::ranges::replace(text, ' ', '0');
  if (scale > 0) text.insert(text.size() - scale, ".");
  return json.at("negative") ? "-" + text : text;
}

std::string InstantText(const Json& json, std::string_view format) {
  return absl::FormatTime(format,
                          absl::FromUnixSeconds(json.at("unix_seconds")) +
                              absl::Nanoseconds(100 * json.at("ticks").get<int64_t>()),
                          absl::FixedTimeZone(60 * json.at("offset_minutes").get<int>()));
}

// Of a `value` or a `stored`.
v1::Value ValueOf(const Json& json) {
  const std::string kind = json.at(json.contains("kind") ? "kind" : "class");
  if (kind == "null" || kind == "NULL") return ToValue(nullptr);
  if (kind == "bool") return ToValue(json.at("value").get<bool>());
  if (kind == "int64" || kind == "INTEGER") {
    return ToValue(std::stoll(json.at("value").get<std::string>()));
  }
  if (kind == "double" || kind == "REAL") return ToValue(json.at("value").get<double>());
  if (kind == "string" || kind == "TEXT") return ToValue(json.at("value").get<std::string>());
  if (kind == "bytes" || kind == "BLOB") {
    std::string bytes;
    EXPECT_TRUE(absl::HexStringToBytes(json.at("hex").get<std::string>(), &bytes));
    return ToValue(Blob(bytes));
  }
  if (kind == "decimal") return DecimalValue(DecimalText(json));
  if (kind == "dateOnly") {
    return DateValue(absl::StrFormat("%04d-%02d-%02d", json.at("year").get<int>(),
                                     json.at("month").get<int>(), json.at("day").get<int>()));
  }
  if (kind == "dateTimeOffset") return InstantValue(InstantText(json, "%E4Y-%m-%dT%H:%M:%E*S%Ez"));
  EXPECT_EQ(kind, "undefined");
  return {};
}

v1::Value DecodedValueOf(const Json& json, v1::ScalarKind kind) {
  v1::Value value = ValueOf(json);
  if (value.has_instant()) return InstantValue(InstantText(json, "%E4Y-%m-%dT%H:%M:%E7S%Ez"));
  if (kind == v1::SCALAR_KIND_GUID) return GuidValue(value.text());
  if (kind == v1::SCALAR_KIND_DECIMAL && value.has_integer()) {
    return DecimalValue(absl::StrCat(value.integer()));
  }
  return value;
}

void CheckEncoding(const storage::Codec& codec, const Json& each) {
  std::string scratch;
  const v1::Value value = ValueOf(each.at("value"));
  const absl::StatusOr<storage::Cell> cell = codec.Encode(value, scratch);
  if (!each.at("ok")) {
    EXPECT_TRUE(storage::kInvalidValue.Is(cell.status())) << cell.status();
    return;
  }
  ASSERT_OK(cell);
  v1::Value stored;
  storage::Decode(*cell, stored);
  EXPECT_EQ(stored.SerializeAsString(), ValueOf(each.at("stored")).SerializeAsString());
  if (!stored.has_null()) {
    EXPECT_EQ(codec.column_type(), each.at("stored").value("class", ""));
  }
}

void CheckDecoding(const storage::Codec& codec, const Json& each) {
  std::string scratch;
  const v1::Value stored = ValueOf(each.at("stored"));
  v1::Value value;
  const absl::Status status = codec.Decode(storage::Encode(stored, scratch).value(), value);
  if (!each.at("ok")) {
    EXPECT_TRUE(storage::kBrokenContract.Is(status)) << status;
    return;
  }
  ASSERT_OK(status);
  EXPECT_EQ(value.SerializeAsString(),
            DecodedValueOf(each.at("value"), codec.kind()).SerializeAsString());
  EXPECT_OK(codec.Encode(value, scratch));
}

TEST(ScalarVectorsTest, EveryCaseAgreesWithDotnet) {
  const Json vectors = Json::parse(ReadFile("tests/vectors/scalars.json"));
  int ran = 0;
  for (const Json& each : vectors.at("cases")) {
    SCOPED_TRACE(each.dump());
    const auto codec = storage::Codec::For(ContractOf(each.at("contract")));
    ASSERT_OK(codec);
    each.at("op") == "encode" ? CheckEncoding(*codec, each) : CheckDecoding(*codec, each);
    ++ran;
  }
  EXPECT_EQ(ran, 139);
}

}  // namespace
}  // namespace inkwell::test
