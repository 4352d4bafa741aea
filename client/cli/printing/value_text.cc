#include "client/cli/printing/value_text.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>

#include <charconv>
#include <cmath>
#include <iterator>

namespace inkwell::cli {
namespace {

std::string RealText(double real) {
  if (std::isinf(real)) return real > 0 ? "Infinity" : "-Infinity";
  char digits[32];
  std::string text(digits, std::to_chars(digits, std::end(digits), real).ptr);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";  // Tells it from an integer.
  return text;
}

}  // namespace

std::string ValueText(const v1::Value& value) {
  switch (value.kind_case()) {
    case v1::Value::kInteger:
      return absl::StrCat(value.integer());
    case v1::Value::kReal:
      return RealText(value.real());
    case v1::Value::kText:
      return value.text();
    case v1::Value::kBlob:
      return absl::StrCat("x'", absl::BytesToHexString(value.blob()), "'");
    case v1::Value::kBoolean:
      return value.boolean() ? "true" : "false";
    case v1::Value::kDecimal:
      return value.decimal();
    case v1::Value::kGuid:
      return value.guid();
    case v1::Value::kDate:
      return value.date();
    case v1::Value::kInstant:
      return value.instant();
    case v1::Value::kLocalTime:
      return value.local_time();
    case v1::Value::kMalformedText:
      return value.malformed_text();
    case v1::Value::kNull:
    case v1::Value::KIND_NOT_SET:
      break;
  }
  return "NULL";
}

}  // namespace inkwell::cli
