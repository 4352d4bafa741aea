// The input is a CSV or JSON Lines file.
#include <absl/status/status_macros.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "base/packed_reader.h"
#include "base/text.h"
#include "client/cli/importing/file_rows.h"
#include "client/cli/importing/survey.h"
#include "storage/scalars/decimal.h"
#include "storage/scalars/time.h"
#include "tests/fuzz/harness.h"

namespace inkwell::fuzz {
namespace {

using Table = std::vector<std::vector<std::string>>;

std::optional<Table> ReadCsv(std::string text) {
  cli::TextInput input(std::move(text));
  cli::CsvReader reader(input, {.verbatim = true});
  Table table;
  for (cli::Record record;;) {
    const absl::StatusOr<bool> found = reader.Next(record);
    if (!found.value_or(false)) return found.ok() ? std::optional(table) : std::nullopt;
    table.emplace_back();
    for (const cli::Field& field : record.fields) table.back().emplace_back(field.text);
  }
}

// What is read, and then written with every field in quotes, reads the same.
absl::Status CheckCsvFields(std::string_view file) {
  const std::optional<Table> table = ReadCsv(std::string(file));
  if (!table) return absl::OkStatus();
  std::string again;
  for (const std::vector<std::string>& row : *table) {
    again += absl::StrJoin(row, ",",
                           [](std::string* out, const std::string& field) {
                             absl::StrAppend(out, "\"",
                                             absl::StrReplaceAll(field, {{"\"", "\"\""}}), "\"");
                           }) +
             "\r\n";
  }
  INKWELL_REQUIRE(ReadCsv(again) == table);
  return absl::OkStatus();
}

// Whatever a field becomes is well formed, and no new column changes a code such as 007.
absl::Status CheckConversions(const cli::Field& field) {
  const cli::Spelling spelling{.zone = absl::UTCTimeZone()};
  cli::ColumnSurvey survey;
  survey.Note(field, spelling);
  for (int type = 0; type <= static_cast<int>(cli::ValueType::kAny); ++type) {
    RowPacker rows;
    if (!cli::Converter(spelling, static_cast<cli::ValueType>(type), 0).Add(field, rows).ok())
      continue;
    rows.EndRow();
    v1::PackedRows packed;
    std::move(rows).Pack(1, packed);
    INKWELL_REQUIRE(PackedReader::Open(packed).ok());
    const v1::Value value = PackedReader::FirstValue(packed.columns(0));
    INKWELL_REQUIRE(!value.has_decimal() || storage::DecimalText::Split(value.decimal()));
    const auto is = [&](cli::ValueType wanted) { return type == static_cast<int>(wanted); };
    INKWELL_REQUIRE(!is(cli::ValueType::kDate) || !value.has_text() ||
                    storage::Date::Read(value.text()));
    INKWELL_REQUIRE(!is(survey.type()) || !value.has_integer() || !field.text.starts_with("00"));
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> CheckImport(std::string_view file) {
  ABSL_RETURN_IF_ERROR(CheckCsvFields(file));
  cli::TextInput input{std::string(file)};
  absl::StatusOr<cli::FileRows> rows = cli::FileRows::Of(input, {}, {});
  if (!rows.ok()) return false;
  rows->Start(input);
  while (true) {
    const absl::StatusOr<const cli::Record*> record = rows->Next();
    if (record.value_or(nullptr) == nullptr) return record.ok();
    INKWELL_REQUIRE((*record)->fields.size() == (*record)->names.size());
    for (const cli::Field& field : (*record)->fields) ABSL_RETURN_IF_ERROR(CheckConversions(field));
  }
}

Inputs ImportSeeds() {
  return {
      "id,name,close\r\n007,\"a \"\"b\"\"\r\nc\",\"1,234.50\"\r\n-2,,1.5e-7\r\n",
      "Title;;\n\nday;at;n\n13.01.2027;2027-01-13 16:00:00,5+01:00;1.234,5\n;;\n",
      "a\tb\tc\n1/2/2027\tJan 2, 2027 4:00 PM\tx'00ff'\n20270102\t2-Feb-27\t\u22121\u00A0234",
      "{\"a\": 1.10, \"b\": {\"blob\":\"AP8=\"}, \"c\": [true, {\"d\": null}]}\n\n{\"a\": "
      "\"\\u00e9\"}",
  };
}

}  // namespace

Harness ImportsHarness() { return {"imports", CheckImport, ImportSeeds}; }

}  // namespace inkwell::fuzz
