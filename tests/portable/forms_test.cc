#include <tuple>

#include "tests/portable/documents.h"

namespace inkwell::test {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;

constexpr std::string_view kAnyJson = R"({"$type":"json","kind":"Any"})";

std::string ScalarType(std::string_view kind) {
  return absl::StrCat(R"({"$type":"scalar","kind":")", kind, R"("})");
}

TEST(ScalarForm, IsThePortableValueOfItsOwnKindAndReadsBack) {
  const std::tuple<const char*, const char*, std::string> cases[] = {
      {R"(text: "é<\0")", "String", Node("string", R"("é<\u0000")")},
      {"integer: -9223372036854775808", "Int64", Node("int64", R"("-9223372036854775808")")},
      {R"(blob: "\xfb\xff")", "Bytes", Node("bytes", R"("+/8=")")},
      {R"(blob: "")", "Bytes", Node("bytes", R"("")")},
      {"boolean: false", "Bool", Node("bool", "false")},
      {R"(decimal: "0.0000123")", "Decimal", Node("decimal", R"("1.23E-05")")},
      {R"(decimal: "100")", "Decimal", Node("int64", R"("100")")},
      {R"(guid: "B0250342-90d2-4771-8f11-49c1cd0f5cc3")", "Guid",
       Node("string", R"("B0250342-90d2-4771-8f11-49c1cd0f5cc3")")},
      {R"(date: "2028-02-29")", "Date", Node("dateOnly", R"("2028-02-29")")},
      {R"(instant: "2027-01-02T03:04:05.0000006+02:00")", "Instant",
       Node("dateTimeOffset", R"("2027-01-02T03:04:05.0000006+02:00")")},
  };
  for (const auto& [scalar, kind, node] : cases) {
    const storage::PortableJson direct = Encode(Scalar(scalar));
    const storage::PortableJson parsed = Encode(WithNode(node, ScalarType(kind)));
    EXPECT_EQ(direct.stored, parsed.stored);
    EXPECT_EQ(direct.canonical, parsed.canonical);
    EXPECT_THAT(Decode(direct.stored), IsMessage(Scalar(scalar)));
  }
}

TEST(ScalarForm, DecimalsAndInstantsAreNormalised) {
  EXPECT_EQ(RoundTrip(Scalar(R"(decimal: "123.4500")")).scalar().decimal(), "123.45");
  EXPECT_EQ(RoundTrip(Scalar(R"(decimal: "-0.00")")).scalar().decimal(), "0");
  EXPECT_EQ(RoundTrip(Scalar(R"(instant: "2027-01-02T03:04:05Z")")).scalar().instant(),
            "2027-01-02T03:04:05.0000000+00:00");
}

TEST(JsonForm, ANumberTakesTheFirstKindThatHoldsItExactly) {
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {"-0", "int64", R"("0")"},
      {"1.0", "int64", R"("1")"},
      {"12e2", "int64", R"("1200")"},
      {"9223372036854775807", "int64", R"("9223372036854775807")"},
      {"9223372036854775808", "decimal", R"("9223372036854775808")"},
      {"-9223372036854775809", "decimal", R"("-9223372036854775809")"},
      {"123.4500", "decimal", R"("123.45")"},
      {"0.1000000000000000000000000000000000", "decimal", R"("0.1")"},
      {"1e-4", "decimal", R"("0.0001")"},
      {"0.0000123", "decimal", R"("1.23E-05")"},
      {"1e-28", "decimal", R"("1E-28")"},
      {"79228162514264337593543950335", "decimal", R"("79228162514264337593543950335")"},
      {"8e28", "double", "8E+28"},
      {"1e-29", "double", "1E-29"},
      {"5e-324", "double", "5E-324"},
  };
  for (const auto& [number, kind, value] : cases) {
    const std::string stored = Encode(Plain(number)).stored;
    EXPECT_EQ(NodeOf(stored), Node(kind, value)) << number;
    EXPECT_TRUE(Decode(stored).has_json()) << number;
  }
}

TEST(JsonForm, NullAtTheTopIsTheStateNull) {
  EXPECT_THAT(Encode(Plain(" null ")).stored, EndsWith(R"(,"state":"null"})"));
  EXPECT_EQ(RoundTrip(Plain("null")).json(), "null");
}

TEST(JsonForm, ReadsBackCompactWithKeysInOrdinalOrder) {
  EXPECT_EQ(
      RoundTrip(Plain("\xEF\xBB\xBF{\"Ａ\": 1.50,\r\n \"🚀\": [null, \"\\u003c\"]}\r\n")).json(),
      R"({"🚀":[null,"<"],"Ａ":1.5})");
}

TEST(PortableForm, DoublesAreSpelledDifferentlyWhenStoredAndHashed) {
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {"1.0", "1", "1"},
      {"-0", "-0", "0"},
      {"0.0001", "0.0001", "0.0001"},
      {"0.00001", "1E-05", "0.00001"},
      {"1e-7", "1E-07", "1e-7"},
      {"1e16", "10000000000000000", "10000000000000000"},
      {"1e17", "1E+17", "100000000000000000"},
      {"1e21", "1E+21", "1e21"},
      {"0.10000000000000001", "0.1", "0.1"},
  };
  for (const auto& [number, stored, canonical] : cases) {
    const storage::PortableJson json = Encode(WithNode(Node("double", number)));
    EXPECT_EQ(NodeOf(json.stored), Node("double", stored));
    EXPECT_EQ(NodeOf(json.canonical), Node("double", canonical));
  }
}

TEST(PortableForm, AWholeDecimalBecomesAnInt64) {
  EXPECT_EQ(NodeOf(Encode(WithNode(Node("decimal", R"("100.00")"))).stored),
            Node("int64", R"("100")"));
}

TEST(PortableForm, TimeSpansReachBothLimits) {
  for (const char* span : {R"("10675199.02:48:05.4775807")", R"("-10675199.02:48:05.4775808")",
                           R"("00:00:00")", R"("-00:00:00.0000001")"}) {
    EXPECT_EQ(NodeOf(Encode(WithNode(Node("timeSpan", span))).stored), Node("timeSpan", span));
  }
}

TEST(PortableForm, AnnotationsAreStoredAsWrittenAndHashedCanonically) {
  const storage::PortableJson json = Encode(WithType(R"({"$type":"object","fields":[{"name":"n",
      "type":{"$type":"named","typeId":"t"},"annotations":{"z":[1.50,null,true],"a":"<"}}]})"));
  EXPECT_THAT(json.stored, HasSubstr(R"("annotations":{"z":[1.50,null,true],"a":"\u003C"}})"));
  EXPECT_THAT(json.canonical, HasSubstr(R"({"annotations":{"a":"<","z":[1.5,null,true]},)"));
}

TEST(PortableForm, AnInferenceDiagnosticIsWrittenOnlyIfThereIsOne) {
  const auto stored = [](std::string_view diagnostic) {
    return Encode(WithType(absl::StrCat(R"({"inferenceDiagnostic":)", diagnostic,
                                        R"(,"$type":"opaque","runtimeType":"T"})")))
        .stored;
  };
  EXPECT_THAT(stored("null"), HasSubstr(R"({"$type":"opaque","runtimeType":"T"})"));
  EXPECT_THAT(stored(R"({"reason":"r","message":null})"), HasSubstr(R"({"reason":"r"})"));
  EXPECT_THAT(stored(R"({"message":"m","reason":"r"})"),
              HasSubstr(R"("T","inferenceDiagnostic":{"reason":"r","message":"m"}})"));
}

TEST(Decoding, KeepsThePortableFormWhenNoOtherStoresTheSameBytes) {
  const std::string one = Node("int64", R"("1")");
  for (const v1::Document& document : {
           WithNode(one, ScalarType("Int32")),
           WithNode(one, ScalarType("String")),
           WithNode(Node("array", "[]"), ScalarType("Decimal")),
           WithNode(Node("string", R"("no GUID")"), ScalarType("Guid")),
           WithNode(Node("double", "1.5"), kAnyJson),
           WithNode(Node("bytes", R"("AA==")"), kAnyJson),
           WithNode(Node("array", R"([{"$kind":"undefined"}])"), kAnyJson),
           Portable(R"({"state":"null","contract":{"type":{"$type":"scalar","kind":"Bool"}}})"),
       }) {
    const std::string stored = Encode(document).stored;
    EXPECT_EQ(Decode(stored).portable_json(), stored);
  }
}

TEST(Decoding, IgnoresMemberOrderAndEscaping) {
  EXPECT_THAT(Decode(WithNode(R"({"$value":"\u0061","$kind":"string"})", ScalarType("String"))
                         .portable_json()),
              IsMessage(Scalar(R"(text: "a")")));
}

}  // namespace
}  // namespace inkwell::test
