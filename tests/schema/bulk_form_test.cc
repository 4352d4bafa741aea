// Which tables take a long batch as one statement. No caller can tell, so this asks the storage.
#include "storage/sql/bulk_insert.h"
#include "tests/support/matchers.h"

namespace inkwell::test {
namespace {

bool HasBulkForm(std::string_view more_columns, std::string_view values = "(:a, :b)") {
  const storage::Settings settings;
  const auto connection = storage::Connection::OpenScratch(settings).value();
  EXPECT_OK(connection->Run(absl::StrCat("CREATE TABLE t(a, b", more_columns, ")")));
  const auto insert = connection->Prepare(absl::StrCat("INSERT INTO t(a, b) VALUES ", values),
                                          storage::Trust::kUser);
  return storage::BulkFormOf(*connection, insert.value()).value().has_value();
}

TEST(BulkFormTest, OnlyAPlainInsertRunsAsOneStatement) {
  EXPECT_TRUE(HasBulkForm(""));
  EXPECT_TRUE(HasBulkForm(", date DATE, time DATETIME(3), timestamp DEFAULT (1 + 1)"));
  EXPECT_FALSE(HasBulkForm("", "(?2, ?1)"));
}

TEST(BulkFormTest, ATableThatReadsTheClockIsFilledRowByRow) {
  for (const char* column :
       {", c DEFAULT CURRENT_TIMESTAMP", ", c DEFAULT current_time", ", c DEFAULT CURRENT_DATE",
        ", c DEFAULT (date())", ", c CHECK (c <= CURRENT_TIMESTAMP)"}) {
    EXPECT_FALSE(HasBulkForm(column)) << column;
  }
}

}  // namespace
}  // namespace inkwell::test
