#include <utility>

#include "tests/portable/documents.h"

namespace inkwell::test {
namespace {

using Refusals = std::initializer_list<std::pair<std::string, const char*>>;

TEST(Refusal, AScalarWithoutAContractNamesTheWayOut) {
  EXPECT_THAT(v1::Document(), IsRefusedSaying("set scalar, json or portable_json"));
  for (const auto& [scalar, cause] : Refusals{
           {"", "set one of its kinds"},
           {"real: 1.5", "send a decimal"},
           {"null: NULL_VALUE", "send null in `json`"},
           {R"(malformed_text: "\xff")", "send it as a blob"},
           {R"(guid: "abc")", "not a GUID"},
           {R"(decimal: "+15")", "no plus sign"},
           {R"(date: "2027-02-29")", "no such day"},
           {R"(instant: "noon")", "a timestamp looks like"},
       }) {
    EXPECT_THAT(Scalar(scalar), IsRefusedSaying(cause));
  }
}

TEST(Refusal, PlainJsonMustBeWellFormedAndExact) {
  for (const auto& [json, cause] : Refusals{
           {"", "empty input"},
           {"[1,]", "at byte 4"},
           {"1 2", "expected end of input"},
           {std::string("1\0002", 3), "at byte 2: NUL"},
           {R"("\ud800")", "surrogate"},
           {"\"\xff\"", "UTF-8"},
           {R"({"a/b":[0,{"k":1,"\u006b":2}]})", "a key is repeated, at /a~1b/1/k"},
           {"[0.12345678901234567890123456789]", "send it as a string, at /0"},
           {"79228162514264337593543950336", "exactly"},
           {"1e-400", "exactly"},
           {"1e-99999999999", "exactly"},
           {"1e400", "overflow"},
       }) {
    EXPECT_THAT(Plain(json), IsRefusedSaying(cause));
  }
}

TEST(Refusal, APortableValueMustBeConcreteOrNull) {
  for (const auto& [json, cause] : Refusals{
           {"[]", "expected an object, not an array, at the top level"},
           {R"({"state":"null"})", "\"contract\" is missing"},
           {R"({"contract":{},"state":"missing"})", "can be committed, at /state"},
           {R"({"contract":{},"state":"concrete"})", "\"value\" is missing"},
           {R"({"contract":{},"state":"null","value":null})", "has no value, at /value"},
           {R"({"contract":{},"state":"null","state":"null"})", "repeated, at /state"},
           {R"({"contract":{},"State":"null"})", "(known: contract, state, value), at /State"},
           {R"({"contract":{"presence":"required"},"state":"null"})", "Required, Optional"},
       }) {
    EXPECT_THAT(Portable(json), IsRefusedSaying(cause));
  }
}

TEST(Refusal, ATypeMustBeKnownAndComplete) {
  for (const auto& [type, cause] : Refusals{
           {R"({"$type":"set"})", "opaque, at /contract/type/$type"},
           {R"({"$type":"scalar"})", "\"kind\" is missing, at /contract/type"},
           {R"({"$type":"scalar","kind":"Double"})", "Bytes, at /contract/type/kind"},
           {R"({"$type":"json","kind":"Any","format":"None"})", "unknown member"},
           {R"({"$type":"enum","name":"e","members":["a",1]})", "at /contract/type/members/1"},
           {R"({"$type":"array","elementType":null})", "expected an object, not null"},
       }) {
    EXPECT_THAT(WithType(type), IsRefusedSaying(cause));
  }
}

TEST(Refusal, ANodeMustMatchItsKind) {
  for (const auto& [node, cause] : Refusals{
           {R"({"$kind":"null"})", "use the state null, at /value"},
           {R"({"$kind":"string"})", "\"$value\" is missing"},
           {Node("array", "[" + Node("null", "null") + "]"), "at /value/$value/0/$value"},
           {Node("float", "1"), "timeSpan, at /value/$kind"},
           {Node("object", R"({"a":{"$kind":"null"},"a":{"$kind":"null"}})"), "repeated"},
           {Node("int64", "1"), "expected a string, not a number"},
           {Node("int64", R"("9223372036854775808")"), "within 64 bits"},
           {Node("decimal", R"("1E-29")"), "28 fraction digits"},
           {Node("double", "1e-400"), "range of a double"},
           {Node("bytes", R"("AA")"), "padding"},
           {Node("dateOnly", R"("2027-02-29")"), "yyyy-MM-dd"},
           {Node("dateTimeOffset", R"("2027-01-02T03:04:05Z")"), "fffffff+HH:mm"},
           {Node("timeOnly", R"("24:00:00.0000000")"), "HH:mm:ss"},
           {Node("timeSpan", R"("0.01:02:03")"), "only if not zero"},
           {Node("timeSpan", R"("01:02:03.0000000")"), "only if not zero"},
           {Node("timeSpan", R"("10675199.02:48:05.4775808")"), "a span"},
       }) {
    EXPECT_THAT(WithNode(node), IsRefusedSaying(cause));
  }
}

TEST(Refusal, ValuesNestTwentyNineLevelsAndNoMore) {
  std::string plain = "true";
  std::string node = Node("bool", "true");
  for (int level = 0; level < 29; ++level) {
    plain = absl::StrCat("[", plain, "]");
    node = Node("array", absl::StrCat("[", node, "]"));
  }
  EXPECT_EQ(RoundTrip(Plain(plain)).json(), plain);
  EXPECT_EQ(NodeOf(Encode(WithNode(node)).stored), node);
  EXPECT_THAT(Plain("[" + plain + "]"), IsRefusedSaying("deeper than 29"));
  EXPECT_THAT(WithNode(Node("array", "[" + node + "]")), IsRefusedSaying("deeper than 61"));
  EXPECT_THAT(Plain(std::string(1 << 20, '[')), IsRefusedSaying("deeper than 29"));
}

TEST(Refusal, ADamagedPayloadIsCorrupt) {
  const storage::PortableJson result = Encode(Plain(R"({"a":[1]})"));
  const std::string stored = storage::EncodeReceipt(v1::Address(), "f", result);
  v1::Receipt receipt;
  for (size_t size = 0; size < stored.size(); ++size) {
    EXPECT_TRUE(storage::kCorrupt.Is(storage::DecodeReceipt(stored.substr(0, size), receipt)));
  }
  EXPECT_TRUE(storage::kCorrupt.Is(storage::DecodeReceipt(result.stored, receipt)));
  EXPECT_EQ(storage::DecodeDocument(stored, *receipt.mutable_result()).message(),
            "CORRUPT: a stored value is damaged: unknown member (known: contract, state, value), "
            "at /reference");
}

}  // namespace
}  // namespace inkwell::test
