#include "tests/monitoring/report.h"
#include "tests/support/outsider.h"

namespace inkwell::test {
namespace {

using ListingsTest = ReportTest;

TEST_F(ListingsTest, TablesGivesTheRowsAndBytesOfEachTableAndIndex) {
  Must(Counting("INSERT INTO item SELECT x, 'tag' || x, zeroblob(iif(x < 9, 9000, 9)) FROM n",
                3000));
  Must("CREATE INDEX few ON item(id) WHERE id <= 10");
  Must("CREATE TABLE dbstat(key PRIMARY KEY) WITHOUT ROWID");
  Must("INSERT INTO dbstat SELECT tag FROM item");
  Must("CREATE VIEW no_pages AS SELECT 1");
  Must("CREATE TRIGGER few AFTER DELETE ON dbstat BEGIN SELECT 1; END");
  Outsider(daemon.database()).Rows("CREATE TABLE \"z\xff\"(x)");

  Lines listed;
  int64_t bytes = 0;
  for (const ReportRow& row : Report({"tables"})) {
    listed.push_back(absl::StrCat(row["name"].get<std::string>(), "|",
                                  row["type"].get<std::string>(), "|",
                                  row["table"].get<std::string>(), "|", row["rows"].dump()));
    bytes += row["bytes"].get<int64_t>();
  }
  EXPECT_EQ(listed, (Lines{"dbstat|table|dbstat|3000", "item|table|item|3000", "few|index|item|10",
                           "sqlite_autoindex_item_1|index|item|3000",
                           "sqlite_schema|table|sqlite_schema|7", "z\uFFFD|table|z\uFFFD|0"}));
  EXPECT_EQ(Lines{absl::StrCat(bytes)},
            Rows("SELECT (page_count - freelist_count) * page_size "
                 "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"));
}

TEST_F(ListingsTest, TemplatesListsWhatIsRegistered) {
  EXPECT_THAT(Report({"templates"}), testing::IsEmpty());
  v1::Template tags;
  tags.set_name("tags");
  tags.set_sql("SELECT tag\nFROM item");
  ASSERT_OK(client().RegisterTemplate(tags));
  EXPECT_EQ(Report({"templates"}), ReportRows(1, {{"name", "tags"}, {"sql", tags.sql()}}));
}

TEST_F(ListingsTest, EntityTypesListsTheMappingsByNameWithTheirDefaults) {
  EXPECT_THAT(Report({"entity", "types"}), testing::IsEmpty());
  const std::vector fields = {ContractFor("Id", v1::SCALAR_KIND_STRING),
                              ContractFor("Tenant", v1::SCALAR_KIND_STRING)};
  const auto runs =
      client().RegisterEntity(Registration(MappingOf("runs", fields, "Id", "Tenant")));
  ASSERT_OK(runs);
  ASSERT_OK(client().RegisterEntity(Registration(MappingOf("jobs", fields, "Id"))));
  const ReportRows types = Report({"entity", "types"});
  ASSERT_EQ(types.size(), 2);
  EXPECT_EQ(types[0]["name"], "jobs");
  EXPECT_EQ(types[0]["partition"], "Id");
  EXPECT_EQ(types[1], (ReportRow{{"name", "runs"},
                                 {"table", "runs"},
                                 {"identity", "Id"},
                                 {"partition", "Tenant"},
                                 {"graph_id", runs->mapping().graph_id()},
                                 {"shape_id", runs->mapping().shape_id()},
                                 {"fields", "Id, Tenant"}}));
}

}  // namespace
}  // namespace inkwell::test
