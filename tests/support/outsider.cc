#include "tests/support/outsider.h"

#include <absl/log/check.h>
#include <absl/strings/str_join.h>
#include <gtest/gtest.h>
#include <sqlite3.h>

namespace inkwell::test {

Outsider::Outsider(const std::string& path) {
  CHECK_EQ(sqlite3_open(path.c_str(), &connection_), SQLITE_OK) << path;
  sqlite3_busy_timeout(connection_, 30'000);
}

Outsider::~Outsider() { sqlite3_close(connection_); }

absl::StatusOr<std::vector<std::string>> Outsider::Run(const std::string& sql) {
  std::vector<std::string> rows;
  const auto add_row = [](void* target, int count, char** values, char**) {
    static_cast<std::vector<std::string>*>(target)->push_back(
        absl::StrJoin(values, values + count, "|",
                      [](std::string* out, const char* value) { *out += value ? value : "NULL"; }));
    return 0;
  };
  if (sqlite3_exec(connection_, sql.c_str(), add_row, &rows, nullptr) != SQLITE_OK) {
    return absl::UnknownError(sqlite3_errmsg(connection_));
  }
  return rows;
}

std::vector<std::string> Outsider::Rows(const std::string& sql) {
  const auto rows = Run(sql);
  EXPECT_TRUE(rows.ok()) << sql << ": " << rows.status();
  return rows.value_or(std::vector<std::string>());
}

}  // namespace inkwell::test
