#include "server/hrana/json_output.h"

#include <absl/container/flat_hash_set.h>
#include <simdutf.h>
#include <sqlite3.h>

#include <boost/json/serializer.hpp>
#include <charconv>
#include <cmath>

#include "base/error.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::server::hrana {
namespace {

constexpr size_t kRoomAfterValue = 256;  // So that what follows a large one does not copy it.

void AppendString(std::string_view text, std::string& out) {
  boost::json::serializer serializer;
  serializer.reset(boost::json::string_view(text));
  for (char piece[4096]; !serializer.done();) out += serializer.read(piece);
}

void AppendStringOrNull(std::string_view text, std::string& out) {
  text.empty() ? void(out += "null") : AppendString(text, out);
}

// JSON has no infinity, but readers take a number this large for one.
void AppendReal(double real, std::string& out) {
  if (std::isinf(real)) return void(out += real > 0 ? "9e999" : "-9e999");
  char digits[32];
  const std::string_view number(digits, std::to_chars(digits, std::end(digits), real).ptr);
  absl::StrAppend(&out, number, number.find_first_of(".e") == number.npos ? ".0" : "");
}

void AppendValue(const v1::Value& value, std::string& out) {
  const auto integer = [&](int64_t number) {
    absl::StrAppend(&out, R"({"type":"integer","value":")", number, "\"}");
  };
  const auto text = [&](std::string_view content) {
    out += R"({"type":"text","value":)";
    AppendString(content, out);
    out += '}';
  };
  const auto blob = [&](std::string_view bytes) {
    out += R"({"type":"blob","base64":")";
    const size_t start = out.size();
    const size_t size = simdutf::base64_length_from_binary(bytes.size());
    out.reserve(start + size + kRoomAfterValue);
    out.resize(start + size);
    simdutf::binary_to_base64(bytes.data(), bytes.size(), &out[start]);
    out += "\"}";
  };
  switch (value.kind_case()) {
    case v1::Value::kInteger:
      return integer(value.integer());
    case v1::Value::kBoolean:
      return integer(value.boolean() ? 1 : 0);
    case v1::Value::kReal:
      out += R"({"type":"float","value":)";
      AppendReal(value.real(), out);
      return void(out += '}');
    case v1::Value::kText:
      return text(value.text());
    case v1::Value::kDecimal:
      return text(value.decimal());
    case v1::Value::kGuid:
      return text(value.guid());
    case v1::Value::kDate:
      return text(value.date());
    case v1::Value::kInstant:
      return text(value.instant());
    case v1::Value::kLocalTime:
      return text(value.local_time());
    case v1::Value::kBlob:
      return blob(value.blob());
    case v1::Value::kMalformedText:  // JSON cannot hold it as text.
      return blob(value.malformed_text());
    case v1::Value::kNull:
    case v1::Value::KIND_NOT_SET:
      out += R"({"type":"null"})";
  }
}

template <typename Range, typename Append>
void AppendArray(const Range& elements, std::string& out, Append append) {
  out += '[';
  for (const auto& element : elements) {
    if (out.back() != '[') out += ',';
    append(element);
  }
  out += ']';
}

// Those that are written as "?1". The daemon gives a bare "?" such a name too.
absl::flat_hash_set<std::string> NumberedParameters(std::string_view sql) {
  absl::flat_hash_set<std::string> names;
  storage::SqlTokens tokens(sql);
  for (storage::SqlToken token; (token = tokens.Next()).kind != token.kEnd;) {
    const std::string_view rest = tokens.rest();
    if (!token.Is("?")) continue;
    names.insert(absl::StrCat("?", rest.substr(0, rest.find_first_not_of("0123456789"))));
  }
  return names;
}

}  // namespace

// Programs that were written for libSQL look for SQLite's name for a broken constraint.
void AppendError(const absl::Status& status, std::string& out) {
  const v1::Error error = ToError(status);
  const bool is_constraint = (error.sqlite_code() & 0xFF) == SQLITE_CONSTRAINT;
  out += R"({"message":)";
  AppendString(error.message(), out);
  absl::StrAppend(&out, R"(,"code":")", is_constraint ? "SQLITE_CONSTRAINT" : error.reason(),
                  R"(","reason":")", error.reason(), "\"}");
}

void AppendColumns(const google::protobuf::RepeatedPtrField<v1::Column>& columns,
                   std::string& out) {
  AppendArray(columns, out, [&](const v1::Column& column) {
    out += R"({"name":)";
    AppendString(column.name(), out);
    out += R"(,"decltype":)";
    AppendStringOrNull(column.declared_type(), out);
    out += '}';
  });
}

void AppendRow(const v1::Row& row, std::string& out) {
  AppendArray(row.values(), out, [&](const v1::Value& value) { AppendValue(value, out); });
}

void AppendCounts(const v1::StatementResult& result, std::string& out) {
  absl::StrAppend(&out, R"("affected_row_count":)", result.rows_changed(),
                  R"(,"last_insert_rowid":)");
  AppendStringOrNull(result.has_last_insert_rowid() ? absl::StrCat(result.last_insert_rowid()) : "",
                     out);
}

void AppendDescription(const SqlText& sql, const v1::DescribeResponse& description,
                       std::string& out) {
  const absl::flat_hash_set<std::string> numbered = NumberedParameters(sql.text);
  out += R"({"params":)";
  AppendArray(description.parameter_names(), out, [&](std::string_view name) {
    out += R"({"name":)";
    AppendStringOrNull(name.starts_with('?') && !numbered.contains(name) ? "" : name, out);
    out += '}';
  });
  out += R"(,"cols":)";
  AppendColumns(description.columns(), out);
  absl::StrAppend(&out, R"(,"is_explain":)",
                  storage::SqlTokens(sql.text).Accept("EXPLAIN") ? "true" : "false",
                  R"(,"is_readonly":)", description.read_only() ? "true" : "false", "}");
}

}  // namespace inkwell::server::hrana
