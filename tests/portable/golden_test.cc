// What .NET itself wrote.
#include <simdutf.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "storage/dotnet/json_string.h"
#include "tests/portable/documents.h"
#include "tests/portable/vectors.h"

namespace inkwell::test {
namespace {

using ::testing::HasSubstr;

std::string Utf8(char32_t code_point) {
  std::string text(4, 0);
  text.resize(simdutf::convert_utf32_to_utf8(&code_point, 1, text.data()));
  return text;
}

void ExpectEscapesExactly(const char* ranges, void (*append)(std::string_view, std::string&)) {
  const auto file = nlohmann::json::parse(std::ifstream("tests/vectors/json_escaping.json"));
  std::vector<char> escaped(0x110000);
  for (const auto& range : file.at(ranges)) {
    std::fill(escaped.begin() + range[0].get<int>(), escaped.begin() + range[1].get<int>() + 1, 1);
  }
  std::string json;
  for (char32_t code_point = 0; code_point < escaped.size(); ++code_point) {
    const std::string text = Utf8(code_point);
    if (text.empty()) continue;  // A surrogate.
    json.clear();
    append(text, json);
    ASSERT_EQ(json[1] == '\\', escaped[code_point] == 1) << static_cast<int>(code_point);
    if (code_point >= 0x10000 && code_point % 61 != 0) continue;  // Parsing them all is slow.
    ASSERT_EQ(nlohmann::json::parse(json), text);
  }
}

TEST(Escaping, TheDefaultEncoderEscapesTheSameCodePointsAsDotNet) {
  ExpectEscapesExactly("default_escaped", storage::AppendDefaultJsonString);
}

TEST(Escaping, TheRelaxedEncoderEscapesTheSameCodePointsAsDotNet) {
  ExpectEscapesExactly("relaxed_escaped", storage::AppendRelaxedJsonString);
}

TEST(CommitVectors, EveryValueIsHashedAsByDotNet) {
  const std::vector<CommitVector> vectors = LoadCommitVectors();
  ASSERT_FALSE(vectors.empty());
  for (const CommitVector& vector : vectors) {
    SCOPED_TRACE(vector.name);
    EXPECT_THAT(
        vector.canonical_json,
        HasSubstr("\"result\":" + Encode(vector.request.result()).canonical + ",\"writes\""));
    for (const v1::Write& write : vector.request.writes()) {
      EXPECT_THAT(vector.canonical_json,
                  HasSubstr(",\"value\":" + Encode(write.value()).canonical + "}"));
    }
  }
}

void ExpectItem(const v1::CommitRequest& request, const CommitVector::Row& row) {
  const auto write = std::ranges::find_if(request.writes(), [&](const v1::Write& candidate) {
    return ::testing::Value(candidate.address(), IsMessage(row.address));
  });
  ASSERT_NE(write, request.writes().end());
  const storage::PortableJson json = Encode(write->value());
  EXPECT_EQ(json.stored, row.payload);
  const storage::PortableJson again = Encode(Decode(row.payload));
  EXPECT_EQ(again.stored, row.payload);
  EXPECT_EQ(again.canonical, json.canonical);
}

void ExpectReceipt(const CommitVector& vector, const CommitVector::Row& row) {
  const storage::PortableJson result = Encode(vector.request.result());
  EXPECT_EQ(storage::EncodeReceipt(row.address, vector.fingerprint, result), row.payload);
  v1::Receipt receipt;
  EXPECT_EQ(storage::DecodeReceipt(row.payload, receipt), absl::OkStatus());
  EXPECT_THAT(receipt.address(), IsMessage(vector.request.receipt_address()));
  EXPECT_EQ(receipt.fingerprint(), vector.fingerprint);
  EXPECT_EQ(Encode(receipt.result()).stored, result.stored);
}

TEST(CommitVectors, EveryRowIsStoredAsByDotNetAndReadsBack) {
  for (const CommitVector& vector : LoadCommitVectors()) {
    SCOPED_TRACE(vector.name);
    for (const CommitVector::Row& row : vector.rows) {
      row.kind == "item" ? ExpectItem(vector.request, row) : ExpectReceipt(vector, row);
    }
  }
}

}  // namespace
}  // namespace inkwell::test
