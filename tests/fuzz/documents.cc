// The input is tried as each form of a document, as a stored item and as a stored receipt.
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "storage/portable/document.h"
#include "storage/sqlite/connection.h"
#include "tests/fuzz/harness.h"

namespace inkwell::fuzz {
namespace {

// By SQLite's parser, which shares nothing with ours, but stops at a NUL.
bool IsJson(std::string_view text) {
  static const storage::Settings kSettings;
  static const auto kScratch = storage::Connection::OpenScratch(kSettings).value();
  return !text.contains('\0') && kScratch->QueryText("SELECT json_valid(?)", {text}).value() == "1";
}

absl::Status CheckStoresTheSame(const v1::Document& document, const storage::PortableJson& json) {
  ABSL_ASSIGN_OR_RETURN(const storage::PortableJson again, storage::EncodeDocument(document));
  INKWELL_REQUIRE(again.stored == json.stored);
  INKWELL_REQUIRE(again.canonical == json.canonical);
  return absl::OkStatus();
}

absl::StatusOr<bool> CheckRoundTrips(const v1::Document& document) {
  const auto json = storage::EncodeDocument(document);
  if (!json.ok()) {
    INKWELL_REQUIRE(storage::kInvalidValue.Is(json.status()));
    return false;
  }
  INKWELL_REQUIRE(IsJson(json->stored) && IsJson(json->canonical));
  v1::Document read;
  ABSL_RETURN_IF_ERROR(storage::DecodeDocument(json->stored, read));
  ABSL_RETURN_IF_ERROR(CheckStoresTheSame(read, *json));
  read.set_portable_json(json->stored);
  ABSL_RETURN_IF_ERROR(CheckStoresTheSame(read, *json));
  v1::Receipt receipt;
  ABSL_RETURN_IF_ERROR(storage::DecodeReceipt(storage::EncodeReceipt({}, "f", *json), receipt));
  ABSL_RETURN_IF_ERROR(CheckStoresTheSame(receipt.result(), *json));
  return true;
}

absl::StatusOr<bool> CheckDocument(std::string_view text) {
  std::vector<v1::Document> forms(6);
  forms[0].set_json(text);
  forms[1].set_portable_json(text);
  forms[2].mutable_scalar()->set_text(text);
  forms[3].mutable_scalar()->set_blob(text);
  forms[4].mutable_scalar()->set_decimal(text);
  forms[5].mutable_scalar()->set_instant(text);
  bool parsed = false;
  for (const v1::Document& form : forms) {
    ABSL_ASSIGN_OR_RETURN(const bool accepted, CheckRoundTrips(form));
    parsed |= accepted && !form.has_scalar();
  }
  v1::Receipt receipt;
  for (const absl::Status& status : {storage::DecodeDocument(text, *receipt.mutable_result()),
                                     storage::DecodeReceipt(text, receipt)}) {
    INKWELL_REQUIRE(status.ok() || storage::kCorrupt.Is(status));
    parsed |= status.ok();
  }
  INKWELL_REQUIRE(!parsed || IsJson(absl::StripPrefix(text, "\uFEFF")));
  return parsed;
}

std::string PortableSeed(std::string_view type, std::string_view kind, std::string_view value) {
  return absl::StrCat(R"({"contract":{"type":)", type, R"(},"state":"concrete","value":{"$kind":")",
                      kind, R"(","$value":)", value, "}}");
}

Inputs DocumentSeeds() {
  const std::string scalar = R"({"$type":"scalar","kind":"String","format":"None"})";
  const std::string any = R"({"$type":"json","kind":"Any"})";
  return {
      "-12.50",
      R"("2027-01-02T03:04:05+01:00")",
      R"({"b":[1,-0.0,12e2,1e300,5e-324,9223372036854775808],"a":{"\u00e9\ud83d\ude80<":null}})",
      absl::StrCat(std::string(29, '['), "true", std::string(29, ']')),
      absl::StrCat(R"({"contract":{"shape":{"graphId":"g","shapeId":"s"},"cardinality":"Many",)",
                   R"("presence":"Optional","nullability":"Nullable"},"state":"null"})"),
      PortableSeed(scalar, "string", R"("a\n")"),
      PortableSeed(R"({"$type":"scalar","kind":"Guid"})", "string",
                   R"("b0250342-90d2-4771-8f11-49c1cd0f5cc3")"),
      PortableSeed(R"({"$type":"scalar","kind":"Bytes"})", "bytes", R"("AAE=")"),
      PortableSeed(R"({"$type":"scalar","kind":"Date"})", "dateOnly", R"("2027-01-02")"),
      PortableSeed(R"({"$type":"scalar","kind":"Decimal"})", "decimal", R"("1.50")"),
      PortableSeed(R"({"$type":"scalar","kind":"Instant"})", "dateTimeOffset",
                   R"("2027-01-02T03:04:05.0000000+00:00")"),
      PortableSeed(R"({"$type":"enum","name":"e","members":["a","b"]})", "int64", R"("-7")"),
      PortableSeed(R"({"$type":"entityRef","entity":"e"})", "timeOnly", R"("03:04:05.0000000")"),
      PortableSeed(R"({"$type":"quantity","quantity":"q","baseKind":"Int32"})", "timeSpan",
                   R"("-2.03:04:05.0060000")"),
      PortableSeed(any, "double", "1.5e-7"),
      PortableSeed(any, "object", R"({"k":{"$kind":"decimal","$value":"0.1"}})"),
      PortableSeed(R"({"$type":"array","elementType":{"$type":"named","typeId":"t"}})", "array",
                   R"([{"$kind":"null"},{"$kind":"undefined"}])"),
      PortableSeed(R"({"$type":"opaque","runtimeType":"r",)"
                   R"("inferenceDiagnostic":{"reason":"r","message":"m"}})",
                   "bool", "true"),
      PortableSeed(absl::StrCat(R"({"$type":"object","fields":[{"name":"f","type":)", scalar,
                                R"(,"annotations":{"z":[1.0,"x"],"a":{}}}]})"),
                   "object", "{}"),
      absl::StrCat(R"({"reference":{"address":{"target":"t","partition":"p","id":"i"},)",
                   R"("fingerprint":"f"},"result":)", PortableSeed(any, "bool", "false"), "}"),
  };
}

}  // namespace

Harness DocumentsHarness() { return {"documents", CheckDocument, DocumentSeeds}; }

}  // namespace inkwell::fuzz
