// Short ways to make, encode and decode documents.
#pragma once

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "storage/errors.h"
#include "storage/portable/document.h"

namespace inkwell::test {

inline v1::Document Scalar(std::string_view text_format) {
  v1::Document document;
  EXPECT_TRUE(
      google::protobuf::TextFormat::ParseFromString(text_format, document.mutable_scalar()));
  return document;
}

inline v1::Document Plain(std::string_view json) {
  v1::Document document;
  document.set_json(json);
  return document;
}

inline v1::Document Portable(std::string_view json) {
  v1::Document document;
  document.set_portable_json(json);
  return document;
}

// `value` is JSON.
inline std::string Node(std::string_view kind, std::string_view value) {
  return absl::StrCat(R"({"$kind":")", kind, R"(","$value":)", value, "}");
}

inline v1::Document WithNode(std::string_view node, std::string_view type = "null") {
  return Portable(
      absl::StrCat(R"({"contract":{"type":)", type, R"(},"state":"concrete","value":)", node, "}"));
}

inline v1::Document WithType(std::string_view type) { return WithNode(Node("bool", "true"), type); }

inline storage::PortableJson Encode(const v1::Document& document) {
  const absl::StatusOr<storage::PortableJson> json = storage::EncodeDocument(document);
  EXPECT_TRUE(json.ok()) << json.status().message();
  return json.value_or(storage::PortableJson());
}

inline v1::Document Decode(std::string_view stored) {
  v1::Document document;
  const absl::Status status = storage::DecodeDocument(stored, document);
  EXPECT_TRUE(status.ok()) << status.message();
  return document;
}

inline v1::Document RoundTrip(const v1::Document& document) {
  return Decode(Encode(document).stored);
}

// The node of a serialised portable value.
inline std::string NodeOf(std::string_view json) {
  constexpr std::string_view kBefore = R"("concrete","value":)";
  const size_t found = json.find(kBefore);
  if (found == json.npos) return "no node";
  return std::string(json.begin() + found + kBefore.size(), json.end() - 1);
}

MATCHER_P(IsRefusedSaying, text, "") {
  const absl::Status status = storage::EncodeDocument(arg).status();
  *result_listener << status.message();
  return storage::kInvalidValue.Is(status) && status.message().contains(text);
}

MATCHER_P(IsMessage, expected, "") {
  return arg.SerializeAsString() == expected.SerializeAsString();
}

}  // namespace inkwell::test
