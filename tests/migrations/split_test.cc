#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>
#include <sqlite3.h>

#include <string>

#include "storage/sqlite/script.h"

namespace inkwell::test {
namespace {

// Tries every way to go on from `sql`, which has not ended, with up to `more` tokens.
void ExpectEndsAsInSqlite(const std::string& sql, int more) {
  const std::string closed = sql + ";";
  const bool complete = sqlite3_complete(closed.c_str()) != 0;
  const storage::ScriptStatement found = storage::FirstStatement(closed);
  ASSERT_TRUE(found.complete == complete && found.text == closed) << closed;
  if (more == 0) return;
  if (!complete) ExpectEndsAsInSqlite(closed, more - 1);
  for (const char* word : {"explain", "CREATE", "Temp", "temporary", "trigger", "end", "'end'"}) {
    if (testing::Test::HasFatalFailure()) return;
    ExpectEndsAsInSqlite(absl::StrCat(sql, " ", word), more - 1);
  }
}

TEST(SplitTest, EveryShortRunOfKeywordsEndsWhereSqliteEndsIt) {
  ExpectEndsAsInSqlite("", 5);
  ExpectEndsAsInSqlite("CREATE TRIGGER", 5);
}

}  // namespace
}  // namespace inkwell::test
