#pragma once

#include <absl/strings/str_split.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tests/support/fixture.h"

namespace inkwell::test {

using ReportRow = nlohmann::json;
using ReportRows = std::vector<ReportRow>;

class ReportTest : public DaemonTest {
 protected:
  // The rows that the command prints. A failure fails the test.
  ReportRows Report(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--format", "json"});
    const Outcome outcome = Inkwell(arguments);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    ReportRows rows;
    for (const std::string_view line : absl::StrSplit(outcome.out, '\n', absl::SkipEmpty())) {
      rows.push_back(ReportRow::parse(line));
    }
    return rows;
  }
};

// The first row that has all the values of `wanted`, or null.
inline ReportRow RowLike(const ReportRows& rows, const ReportRow& wanted) {
  for (const ReportRow& row : rows) {
    ReportRow merged = row;
    merged.update(wanted);
    if (merged == row) return row;
  }
  return nullptr;
}

}  // namespace inkwell::test
