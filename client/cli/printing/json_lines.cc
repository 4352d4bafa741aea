#include "client/cli/printing/json_lines.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/escaping.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "client/cli/printing/value_text.h"

namespace inkwell::cli {
namespace {

// JSON leaves some characters that act on a terminal. Printable's escapes for them are JSON's too.
std::string JsonString(std::string_view text) {
  if (IsPlainAscii(text) && !text.contains('"') && !text.contains('\\'))
    return absl::StrCat("\"", text, "\"");
  return Printable(nlohmann::json(text).dump());
}

// A value that JSON has no form for.
std::string Tagged(std::string_view kind, std::string_view text) {
  return absl::StrCat("{\"", kind, "\":\"", text, "\"}");
}

std::string JsonValue(const v1::Value& value) {
  switch (value.kind_case()) {
    case v1::Value::kNull:
    case v1::Value::KIND_NOT_SET:
      return "null";
    case v1::Value::kInteger:
    case v1::Value::kBoolean:
      return ValueText(value);
    case v1::Value::kReal:
      return std::isfinite(value.real()) ? ValueText(value) : Tagged("real", ValueText(value));
    case v1::Value::kBlob:
      return Tagged("blob", absl::Base64Escape(value.blob()));
    case v1::Value::kMalformedText:
      return Tagged("malformed_text", absl::Base64Escape(value.malformed_text()));
    default:
      return JsonString(ValueText(value));
  }
}

// The columns' names as JSON. A repeated name gains ":2", ":3" and so on, skipping names in use.
std::vector<std::string> JsonKeys(const Columns& columns) {
  absl::flat_hash_set<std::string> taken;
  for (const v1::Column& column : columns) taken.insert(column.name());
  absl::flat_hash_set<std::string_view> seen;
  std::vector<std::string> keys;
  for (const v1::Column& column : columns) {
    std::string key = column.name();
    if (!seen.insert(column.name()).second) {
      for (int n = 2; !taken.insert(key).second; ++n) key = absl::StrCat(column.name(), ":", n);
    }
    keys.push_back(JsonString(key));
  }
  return keys;
}

}  // namespace

absl::Status PrintJsonLines(const Columns& columns, RowSource next) {
  const std::vector<std::string> keys = JsonKeys(columns);
  std::string line;
  while (const v1::Row* row = next()) {
    line = "{";
    for (int i = 0; i < std::min(columns.size(), row->values_size()); ++i) {
      absl::StrAppend(&line, i == 0 ? "" : ",", keys[i], ":", JsonValue(row->values(i)));
    }
    ABSL_RETURN_IF_ERROR(WriteStdout(line += "}\n"));
  }
  return absl::OkStatus();
}

}  // namespace inkwell::cli
