#include <absl/strings/str_replace.h>

#include "tests/relations/fixture.h"

namespace inkwell::test {
namespace {

v1::RelationQuery IdsWhere(const v1::Expression& predicate) {
  return Selecting(Order(Filter(Things(), predicate), {Asc(Field("id"))}), "t", {"id"});
}

TEST_F(RelationTest, NullDiffersFromMissing) {
  EXPECT_THAT(Results(Selecting(Things(), "t", {"id", "loose"})),
              UnorderedElementsAre("1|5", "2|NULL", "3|MISSING"));
  EXPECT_THAT(Results(IdsWhere(Ne(Field("loose"), Null()))), ElementsAre("1", "3"));
  EXPECT_THAT(Results(IdsWhere(Eq(Field("loose"), Missing()))), ElementsAre("3"));
}

TEST_F(RelationTest, AFilterAfterARepresentativeNeverPromotesTheRunnerUp) {
  const v1::Relation winners = Representative(Things(), {Field("name")}, {Desc(Field("id"))});
  EXPECT_THAT(Results(Selecting(Filter(winners, Ne(Field("id"), Constant(2))), "t", {"id"})),
              ElementsAre("3"));
}

TEST_F(RelationTest, AnAbsentBindingHasNoFieldsAndNoSourceRow) {
  const v1::Relation join =
      LeftJoin(Things("a"), Things("b/é"),
               All({Eq(Field("a", "id"), Constant(1)), Eq(Field("b/é", "id"), Constant(3))}));
  v1::RunRelationRequest request = RunRequest(Selecting(join, "b/é", {"price"}));
  request.set_with_source_rows(true);
  EXPECT_THAT(Fetch(request).rows,
              UnorderedElementsAre("9.5m|sqlite/a/1|sqlite/b%2F%C3%A9/3", "sqlite/a/2|MISSING",
                                   "sqlite/a/3|MISSING"));
}

TEST_F(RelationTest, ARunSuppliesExactlyTheParametersThatAreUsed) {
  v1::RelationQuery query = IdsWhere(Eq(Field("price"), Param("p")));
  *query.add_parameters() = ContractFor("p", kDecimal);
  *query.add_parameters() = ContractFor("unused", kInt64);
  const v1::Binding price = Named("p", DecimalValue("9.500"));
  EXPECT_THAT(Results(query, {price}), ElementsAre("2", "3"));
  for (const std::vector<v1::Binding>& wrong :
       {std::vector<v1::Binding>{}, {price, price}, {price, Named("unused", 1)}}) {
    EXPECT_THAT(Fetch(RunRequest(query, wrong)).status,
                Fails(Code::kInvalidArgument, "INVALID_BINDING"));
  }
  for (const v1::Binding& wrong : {Named("p", "9.5"), Named("p", 9.5), Named("p", nullptr)}) {
    EXPECT_THAT(Fetch(RunRequest(query, {wrong})).status,
                Fails(Code::kInvalidArgument, "INVALID_VALUE"));
  }
}

TEST_F(RelationTest, HostileNamesAndValuesStayText) {
  const std::string name = "x\"; DROP TABLE item; -- ?1 :p 'é";
  const std::string value("'); DROP TABLE item; --\0\"", 25);
  Must(R"(CREATE TABLE "x""; DROP TABLE item; -- ?1 :p 'é"(
      "select" INTEGER, "x""; DROP TABLE item; -- ?1 :p 'é" TEXT, "a""b" INTEGER))");
  Must(R"(INSERT INTO "x""; DROP TABLE item; -- ?1 :p 'é" VALUES (1, ?1, 1), (2, ?2, 1))", value,
       value.substr(0, 23));
  const v1::Relation source =
      Table(name, name, {Required("select", kInt64), Optional(ContractFor(name, kString), "a\"b")},
            {"select"});
  const v1::Relation match =
      Filter(Representative(source, {Field(name)}, {Asc(Field("select"))}),
             All({Eq(Field(name), Constant(value)), Eq(Field(name), Param("p"))}));
  const v1::RelationQuery query =
      Query(Project(match, name, {{name, Field(name)}, {"a", Field("select")}, {"A", Constant(2)}}),
            {ContractFor("p", kString)});
  EXPECT_THAT(Results(query, {Named("p", value)}), ElementsAre(value + "|1|2"));
  const auto compiled = client().CompileRelation(query);
  ASSERT_OK(compiled);
  EXPECT_THAT(compiled->definition().sql(), testing::Not(HasSubstr("'); DROP")));
  EXPECT_OK(Try("SELECT * FROM item"));
}

TEST_F(RelationTest, AColumnThatIsNotThereIsAnErrorAndNeverAString) {
  const v1::Relation source =
      Table("t", "things", {Required("id", kInt64), Required("nope", kString)}, {"id"});
  EXPECT_THAT(Fetch(RunRequest(Query(source))).status,
              Fails(Code::kInvalidArgument, "INVALID_SQL"));
  EXPECT_THAT(client().CompileRelation(Query(source), "t"),
              Fails(Code::kInvalidArgument, "INVALID_SQL"));
}

TEST_F(RelationTest, DataThatBreaksItsDeclarationIsDataLoss) {
  for (const char* damage :
       {"has_loose = 2", "has_loose = NULL", "has_loose = 'yes'", "has_loose = 0", "name = NULL",
        "optional = NULL", "price = '1e3'", "nullable = 1.5", "name = CAST(x'ff' AS TEXT)"}) {
    Must("REPLACE INTO things VALUES (1, 'a', '10', 5, 5, 1, 5, 1)");
    EXPECT_OK(Fetch(RunRequest(Query(Things()))).status);
    Must(absl::StrCat("UPDATE things SET ", damage, " WHERE id = 1"));
    EXPECT_THAT(Fetch(RunRequest(Query(Things()))).status,
                Fails(Code::kDataLoss, "BROKEN_CONTRACT"))
        << damage;
  }
}

TEST_F(RelationTest, CompileDescribesTheSqlAndStoresItAsATemplate) {
  const v1::Expression predicate = All({Ne(Field("nullable"), Null()), Lt(Field("id"), Constant(9)),
                                        Ge(Field("price"), Param("least"))});
  v1::RelationQuery query = Selecting(Order(Filter(Things(), predicate), {Desc(Field("id"))}), "t",
                                      {"nullable", "loose"});
  *query.add_parameters() = ContractFor("unused", kInt64);
  *query.add_parameters() = ContractFor("least", kDecimal);
  ASSERT_OK(client().CompileRelation(query));
  EXPECT_EQ(client().ListTemplates()->templates_size(), 0);

  const auto compiled = client().CompileRelation(query, "dear");
  ASSERT_OK(compiled);
  ASSERT_EQ(compiled->definition().parameters_size(), 1);
  EXPECT_EQ(compiled->definition().parameters(0).name(), "least");
  ASSERT_EQ(compiled->fields_size(), 2);
  EXPECT_FALSE(compiled->fields(0).contract().nullable());
  EXPECT_TRUE(compiled->fields(1).optional());
  EXPECT_EQ(compiled->binding_presence_column(), "");

  ASSERT_NO_FATAL_FAILURE(Restart());
  const v1::StatementResult result =
      MustExecute(FromTemplate("dear", Named("least", DecimalValue("9.50"))));
  const auto column = [&](const std::string& name) {
    Lines cells;
    for (int i = 0; i < result.columns_size(); ++i) {
      if (result.columns(i).name() != name) continue;
      for (const v1::Row& row : result.rows())
        cells.push_back(RelationLine(BatchRow(row.values(i))));
    }
    return cells;
  };
  EXPECT_THAT(column(compiled->fields(0).column()), ElementsAre("7", "5"));
  EXPECT_THAT(column(compiled->fields(1).column()), ElementsAre("NULL", "5"));
  EXPECT_THAT(column(compiled->fields(1).presence_column()),
              testing::AnyOf(ElementsAre("0", "1"), ElementsAre("FALSE", "TRUE")));
  EXPECT_THAT(client().Execute(FromTemplate("dear", Named("least", "9.50"))),
              Fails(Code::kInvalidArgument, "INVALID_VALUE"));
}

// The latest corrected price of each symbol as of a time, as in docs/reference/relations.md.
class LatestPriceTest : public RelationTest {
 protected:
  void SetUp() override {
    RelationTest::SetUp();
    Must(
        "CREATE TABLE trade(id INTEGER PRIMARY KEY, symbol TEXT NOT NULL, ticks INTEGER NOT NULL, "
        "price TEXT NOT NULL) STRICT");
    Must("CREATE INDEX trade_by_time ON trade(symbol, ticks, id)");
    Must(
        "INSERT INTO trade VALUES (1, 'A', 1, '1.1'), (2, 'A', 9, '1.2'), (3, 'A', 1, '1.3'), "
        "(4, 'B', 2, '2.1'), (5, 'C', 9, '3.1')");
  }

  static v1::RelationQuery Latest() {
    const v1::Relation trades = Table("t", "trade",
                                      {Required("id", kInt64), Required("symbol", kString),
                                       Required("ticks", kInt64), Required("price", kDecimal)},
                                      {"id"});
    v1::RelationQuery query =
        Selecting(Representative(Filter(trades, Le(Field("ticks"), Param("t"))), {Field("symbol")},
                                 {Desc(Field("ticks")), Desc(Field("id"))}),
                  "t", {"symbol", "price"});
    *query.add_parameters() = ContractFor("t", kInt64);
    return query;
  }
  // The query plan of the compiled SQL, with the table's name in place of its alias.
  std::string Plan() {
    const auto compiled = client().CompileRelation(Latest());
    EXPECT_OK(compiled);
    if (!compiled.ok()) return "";
    const std::string& sql = compiled->definition().sql();
    constexpr std::string_view kBeforeAlias = R"("trade" AS ")";
    const size_t start = sql.find(kBeforeAlias) + kBeforeAlias.size();
    const std::string alias = sql.substr(start, sql.find('"', start) - start);
    const Lines plan = Rows("EXPLAIN QUERY PLAN " + sql, Named("t", 5));
    return absl::StrReplaceAll(absl::StrJoin(plan, "\n"), {{alias, "trade"}});
  }
  void ExpectTheLatestPrices() {
    EXPECT_THAT(Results(Latest(), {Named("t", 5)}), UnorderedElementsAre("A|1.3m", "B|2.1m"));
  }
};

TEST_F(LatestPriceTest, ItSeeksInTheIndexAndNeverScansTheTable) {
  ExpectTheLatestPrices();
  std::string plan = Plan();
  // SQLite calls it a scan to read the index's first entry, which gives the least symbol.
  constexpr std::string_view kFirstEntry = "SCAN trade USING COVERING INDEX trade_by_time";
  const size_t first_entry = plan.find(kFirstEntry);
  ASSERT_THAT(plan, testing::HasSubstr("RECURSIVE STEP"));
  ASSERT_LT(first_entry, plan.find("RECURSIVE STEP")) << plan;
  plan.erase(first_entry, kFirstEntry.size());
  EXPECT_THAT(plan, HasSubstr("trade_by_time (symbol=? AND ticks<?)"));
  EXPECT_THAT(plan, testing::Not(HasSubstr("SCAN trade")));
  EXPECT_THAT(plan, testing::Not(HasSubstr("TEMP B-TREE")));

  Must("DROP INDEX trade_by_time");
  EXPECT_THAT(Plan(), HasSubstr("SCAN trade"));
}

TEST_F(LatestPriceTest, WithStatisticsOfLargeGroupsSqliteFindsTheKeysItself) {
  Must(
      Counting("INSERT INTO trade(id, symbol, ticks, price) SELECT 1000 + x, char(65 + x % 3), 100 "
               "+ x, '9' FROM n",
               300));
  EXPECT_THAT(Plan(), HasSubstr("RECURSIVE"));
  Must("ANALYZE");
  EXPECT_THAT(Plan(), testing::Not(HasSubstr("RECURSIVE")));
  EXPECT_THAT(Plan(), HasSubstr("trade_by_time (symbol=? AND ticks<?)"));
  ExpectTheLatestPrices();
}

TEST_F(LatestPriceTest, ACachedQueryFollowsTheSchema) {
  for (const char* change :
       {"DROP INDEX trade_by_time", "CREATE INDEX trade_by_time ON trade(symbol, ticks, id)",
        "DROP INDEX trade_by_time",
        "CREATE INDEX trade_by_time ON trade(symbol, ticks, id) WHERE symbol = 'A'",
        "CREATE INDEX folded ON trade(symbol COLLATE NOCASE, ticks, id)"}) {
    ExpectTheLatestPrices();
    Must(change);
  }
  ExpectTheLatestPrices();
  Must("ALTER TABLE trade RENAME price TO cost");
  EXPECT_THAT(Fetch(RunRequest(Latest(), {Named("t", 5)})).status,
              Fails(Code::kInvalidArgument, "INVALID_SQL"));
}

class EntitySourceTest : public RelationTest {
 protected:
  static v1::EntityMapping Mapping() {
    v1::EntityMapping mapping = MappingOf(
        "runs",
        {ContractFor("Tenant", kString), ContractFor("Id", kString), ContractFor("Cost", kDecimal)},
        "Id", "Tenant");
    mapping.set_table("run rows");
    (*mapping.mutable_column_names())["Cost"] = "amount";
    return mapping;
  }
  void Register() {
    ASSERT_OK(client().RegisterEntity(Registration(Mapping())));
    for (const auto& [tenant, cost] : {std::pair("x", "10"), std::pair("y", "9.5")}) {
      ASSERT_OK(client().UpsertEntity(
          "runs", Put(EntityOf({{"Id", "r"}, {"Tenant", tenant}, {"Cost", DecimalValue(cost)}}))));
    }
  }

  const v1::Relation runs = Entities("e", "runs", {"Id", "Tenant"});
};

TEST_F(EntitySourceTest, TheMappingGivesTheFieldsAndTheIdentity) {
  v1::RunRelationRequest request =
      RunRequest(Query(Order(runs, {Asc(Field("Cost")), Asc(Field("Id")), Asc(Field("Tenant"))})));
  request.set_with_source_rows(true);
  EXPECT_THAT(ToError(Fetch(request).status).reason(), "UNKNOWN_ENTITY_TYPE");
  Register();
  EXPECT_THAT(Fetch(request).rows,
              ElementsAre("9.5m|r|y|sqlite/e/tuple%2Fv1%3A%5B%22s%3Ar%22%2C%22s%3Ay%22%5D",
                          "10m|r|x|sqlite/e/tuple%2Fv1%3A%5B%22s%3Ar%22%2C%22s%3Ax%22%5D"));
  EXPECT_THAT(Verdict(Order(runs, {Asc(Field("Id"))})), IsRefusedAt("UNIQUE_ORDER", "root.order"));
}

TEST_F(EntitySourceTest, ARowOfAnotherShapeFailsARunAndATemplate) {
  Register();
  ASSERT_OK(client().CompileRelation(Query(runs), "all"));
  EXPECT_EQ(MustExecute(FromTemplate("all")).rows_size(), 2);
  Must(R"(UPDATE "run rows" SET __cohesive_shape = 'other' WHERE Tenant = 'y')");
  EXPECT_THAT(Fetch(RunRequest(Query(runs))).status,
              Fails(Code::kFailedPrecondition, "SHAPE_MISMATCH"));
  EXPECT_THAT(client().Execute(FromTemplate("all")), Fails(Code::kDataLoss, "BROKEN_CONTRACT"));
  EXPECT_THAT(Results(Query(Filter(runs, Eq(Field("Tenant"), Constant("x"))))),
              ElementsAre("10m|r|x"));
}

TEST_F(EntitySourceTest, ACachedQueryFollowsTheMapping) {
  Register();
  EXPECT_THAT(Results(Query(runs)), UnorderedElementsAre("10m|r|x", "9.5m|r|y"));
  Must(R"(ALTER TABLE "run rows" ADD COLUMN Note TEXT)");
  Must(R"(UPDATE "run rows" SET __cohesive_shape = 'second')");
  v1::RegisterEntityRequest next = Registration(Mapping());
  *next.mutable_mapping()->add_fields() = OrNull(ContractFor("Note", kString));
  next.mutable_mapping()->set_shape_id("second");
  next.mutable_replaces()->set_shape_id("shape.entity.runs");
  ASSERT_OK(client().RegisterEntity(next));
  EXPECT_THAT(Results(Query(runs)), UnorderedElementsAre("10m|r|NULL|x", "9.5m|r|NULL|y"));
}

}  // namespace
}  // namespace inkwell::test
