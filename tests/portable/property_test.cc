#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>
#include <random>

#include "tests/portable/documents.h"

namespace inkwell::test {
namespace {

class Property : public ::testing::Test {
 protected:
  using Json = nlohmann::json;

  size_t Below(size_t bound) { return random_() % bound; }

  double AnyDouble() {
    const auto value = std::bit_cast<double>(random_());
    return std::isfinite(value) ? value : AnyDouble();
  }

  std::string AnyText() {
    static const std::vector<std::string> kPieces = {
        "a",  "B",  "$kind",          "\"", "\\", "\n", "+", "<", "é", "\u2028",
        "Ａ", "🚀", std::string(1, 0)};
    std::string text;
    for (size_t count = Below(5); count > 0; --count) text += kPieces[Below(kPieces.size())];
    return text;
  }

  Json AnyTree(int depth) {
    const size_t choice = Below(depth > 0 ? 10 : 5);
    if (choice == 0) return nullptr;
    if (choice == 1) return Below(2) == 0;
    if (choice == 2) return static_cast<int64_t>(random_()) >> Below(64);
    if (choice == 3) return (static_cast<double>(Below(20'000)) - 10'000) / 64;
    if (choice == 4) return AnyText();
    Json tree = choice % 2 == 0 ? Json::array() : Json::object();
    for (size_t count = Below(5); count > 0; --count) {
      (tree.is_array() ? tree.emplace_back() : tree[AnyText()]) = AnyTree(depth - 1);
    }
    return tree;
  }

  // The same JSON with random member order, blanks and escaping.
  std::string Scramble(const Json& json) {
    const auto blank = [&] { return std::string(" \t\r\n", Below(5)); };
    if (!json.is_structured()) return blank() + json.dump(-1, ' ', Below(2) == 0) + blank();
    std::vector<std::string> parts;
    for (const auto& item : json.items()) {
      parts.push_back(json.is_object() ? Scramble(item.key()) + ":" : "");
      parts.back() += Scramble(item.value());
    }
    if (json.is_array()) return "[" + absl::StrJoin(parts, ",") + blank() + "]";
    std::ranges::shuffle(parts, random_);
    return "{" + absl::StrJoin(parts, ",") + blank() + "}";
  }

 private:
  std::mt19937_64 random_{3};
};

TEST_F(Property, PlainJsonReadsBackEqual) {
  for (int round = 0; round < 300; ++round) {
    const Json tree = AnyTree(4);
    const storage::PortableJson json = Encode(Plain(tree.dump()));
    ASSERT_EQ(Json::parse(Decode(json.stored).json()), tree);
    ASSERT_EQ(Json::parse(json.canonical), Json::parse(json.stored));
  }
}

TEST_F(Property, MemberOrderBlanksAndEscapingChangeNothing) {
  for (int round = 0; round < 200; ++round) {
    const Json tree = AnyTree(3);
    const storage::PortableJson json = Encode(Plain(tree.dump()));
    for (const v1::Document& document :
         {Plain(Scramble(tree)), Portable(Scramble(Json::parse(json.stored)))}) {
      const storage::PortableJson again = Encode(document);
      ASSERT_EQ(again.stored, json.stored);
      ASSERT_EQ(again.canonical, json.canonical);
    }
  }
}

TEST_F(Property, DoublesReadBackExactlyFromBothSerialisations) {
  for (int round = 0; round < 2000; ++round) {
    int ignored = 0;
    // Half of them lie near the sizes at which the spelling changes.
    const double value = round % 2 == 0 ? AnyDouble()
                                        : std::ldexp(std::frexp(AnyDouble(), &ignored),
                                                     static_cast<int>(Below(110)) - 30);
    const storage::PortableJson json =
        Encode(WithNode(Node("double", absl::StrFormat("%.17g", value))));
    ASSERT_EQ(Json::parse(NodeOf(json.stored))["$value"].get<double>(), value);
    ASSERT_EQ(Json::parse(NodeOf(json.canonical))["$value"].get<double>(), value);
  }
}

TEST_F(Property, AnEditedPayloadIsCorruptOrDecodesToWhatItWouldStore) {
  constexpr std::string_view kBytes = "\"{}[],:0-.eE\\ax";
  for (int round = 0; round < 2000; ++round) {
    std::string stored = Encode(Plain(AnyTree(2).dump())).stored;
    stored[Below(stored.size())] = kBytes[Below(kBytes.size())];
    v1::Document document;
    if (const absl::Status status = storage::DecodeDocument(stored, document); status.ok()) {
      ASSERT_EQ(Encode(document).stored, Encode(Portable(stored)).stored);
    } else {
      ASSERT_TRUE(storage::kCorrupt.Is(status)) << stored;
    }
  }
}

}  // namespace
}  // namespace inkwell::test
