#include "tests/support/fixture.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_join.h>

namespace inkwell::test {
namespace {

std::string Show(const v1::Value& value) {
  switch (value.kind_case()) {
    case v1::Value::kNull:
      return "NULL";
    case v1::Value::kInteger:
      return absl::StrCat(value.integer());
    case v1::Value::kReal:
      return absl::StrCat(value.real());
    case v1::Value::kText:
      return value.text();
    case v1::Value::kBlob:
      return absl::StrCat("x'", absl::BytesToHexString(value.blob()), "'");
    default:
      return value.ShortDebugString();
  }
}

}  // namespace

std::string ToLine(const v1::Row& row) {
  return absl::StrJoin(row.values(), "|",
                       [](std::string* out, const v1::Value& value) { *out += Show(value); });
}

Lines ToLines(const v1::StatementResult& result) {
  Lines lines;
  for (const v1::Row& row : result.rows()) lines.push_back(ToLine(row));
  return lines;
}

std::string Counting(std::string_view sql, std::optional<int64_t> last) {
  return absl::StrCat("WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n LIMIT ",
                      last.value_or(-1), ") ", sql);
}

void DaemonTest::SetUp() {
  ASSERT_NO_FATAL_FAILURE(Restart());
  ASSERT_OK(Try("CREATE TABLE item(id INTEGER PRIMARY KEY, tag TEXT UNIQUE, body BLOB)"));
}

void DaemonTest::TearDown() {
  if (!client_) return;
  client_.reset();
  EXPECT_EQ(daemon.Stop(), 0) << daemon.log();
}

void DaemonTest::Restart(std::vector<std::string> flags) {
  client_.reset();
  const absl::Status started = daemon.Start(std::move(flags));
  client_.emplace(ClientOptions{.address = daemon.address(), .wait_for_daemon = started.ok()});
  ASSERT_OK(started);
}

v1::StatementResult DaemonTest::MustExecute(const v1::Statement& statement) {
  auto result = client().Execute(statement);
  EXPECT_OK(result) << Excerpt(statement.sql());
  return std::move(result).value_or(v1::StatementResult());
}

Outcome DaemonTest::Inkwell(const std::vector<std::string>& arguments, std::string_view input) {
  Command command{.arguments = {kCommandProgram},
                  .environment = {"INKWELL_ADDRESS=" + daemon.address()}};
  command.arguments.append_range(arguments);
  return RunCommand(command, input);
}

}  // namespace inkwell::test
