#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view kGuid = "0F8FAD5B-d9cb-469f-a165-70867728950e";

MATCHER_P3(FailsNaming, reason, what, name, "") {
  const v1::Error error = ToError(StatusOf(arg));
  *result_listener << StatusOf(arg).message();
  return error.reason() == reason && error.message().contains(absl::StrCat(what, " ", name)) &&
         error.metadata().contains(what) && error.metadata().at(what) == name;
}

v1::Contract DecimalNamed(std::string_view name) {
  return ContractFor(name, v1::SCALAR_KIND_DECIMAL);
}

class ContractTest : public DaemonTest {
 protected:
  absl::StatusOr<v1::RegisterTemplateResponse> Register(
      std::string_view name, std::string_view sql, const std::vector<v1::Contract>& parameters,
      const std::vector<v1::Contract>& columns = {},
      const std::vector<v1::Binding>& constants = {}) {
    v1::Template definition;
    definition.set_name(name);
    definition.set_sql(sql);
    definition.mutable_parameters()->Add(parameters.begin(), parameters.end());
    definition.mutable_columns()->Add(columns.begin(), columns.end());
    definition.mutable_constants()->Add(constants.begin(), constants.end());
    return client().RegisterTemplate(definition);
  }

  // The outcomes of a read over Execute, Query and Transact.
  std::vector<absl::Status> Everywhere(const v1::Statement& statement) {
    RowStream rows = client().Query(statement);
    while (rows.Next() != nullptr) continue;
    return {client().Execute(statement).status(), rows.status(),
            client().BeginWrite().Commit({statement}).status()};
  }
};

TEST_F(ContractTest, ExactKindsAreStoredInTheirOwnFormWithoutAContract) {
  EXPECT_THAT(
      Rows("SELECT quote(?1), quote(?2), quote(?3), ?4, ?5, ?6, ?7", true, DecimalValue("123.4500"),
           DecimalValue("-0.00"), GuidValue(kGuid), DateValue("2024-02-29"),
           InstantValue("2027-01-02t09:30:00z"), InstantValue("2027-01-02T09:30:00.25-07:00")),
      ElementsAre(absl::StrCat("1|'123.4500'|'0'|", kGuid,
                               "|2024-02-29|2027-01-02T09:30:00.0000000+00:00|"
                               "2027-01-02T09:30:00.2500000-07:00")));
}

TEST_F(ContractTest, AMalformedExactValueIsRefusedWithoutAContract) {
  for (const v1::Value& value :
       {DecimalValue("0.12345678901234567890123456789"), DecimalValue("1e"), DecimalValue(""),
        InstantValue("2027-01-02T09:30:00.12345678Z"), InstantValue("2027-01-02T09:30:00"),
        InstantValue("2027-01-02"), DateValue("2027-02-29"), GuidValue("0f8fad5b")}) {
    EXPECT_THAT(Everywhere(Sql("SELECT :x", value)),
                testing::Each(FailsNaming("INVALID_VALUE", "parameter", ":x")));
  }
}

TEST_F(ContractTest, AValueThatDoesNotFitIsRefusedNamingTheParameter) {
  ASSERT_OK(Register("t", "SELECT :price, :side, :at",
                     {DecimalNamed("price"), EnumContract(":side", {"buy", "sell"}),
                      OrNull(ContractFor("at", v1::SCALAR_KIND_INSTANT))}));
  Restart();
  EXPECT_THAT(Everywhere(FromTemplate("t", 7, "buy", nullptr)), testing::Each(IsOk()));
  const std::pair<v1::Statement, std::string> refusals[] = {
      {FromTemplate("t", 1.5, "buy", nullptr), ":price"},
      {FromTemplate("t", "1.5", "buy", nullptr), ":price"},
      {FromTemplate("t", nullptr, "buy", nullptr), ":price"},
      {FromTemplate("t", DecimalValue("0.12345678901234567890123456789"), "buy", nullptr),
       ":price"},
      {FromTemplate("t", Named("at", nullptr), Named("side", "Buy"), Named("price", 7)), ":side"},
      {FromTemplate("t", 7, "buy", InstantValue("2027-01-02T09:30:00.12345678Z")), ":at"},
      {FromTemplate("t", 7, "buy", InstantValue("2027-01-02T09:30:00")), ":at"},
      {FromTemplate("t", 7, "buy", v1::Value()), ":at"},
  };
  for (const auto& [statement, name] : refusals) {
    EXPECT_THAT(Everywhere(statement),
                testing::Each(AllOf(Fails(Code::kInvalidArgument),
                                    FailsNaming("INVALID_VALUE", "parameter", name))));
  }
}

TEST_F(ContractTest, OneBadRowOfABatchLeavesNothing) {
  ASSERT_OK(Register("add", "INSERT INTO item(tag) VALUES (:tag)", {DecimalNamed("tag")}));
  EXPECT_THAT(client().Execute(FromTemplate("add", BatchRow(1), BatchRow(2.5))),
              FailsSaying(Code::kInvalidArgument, "batch row 1: parameter :tag"));
  MustExecute(FromTemplate("add", BatchRow(3), BatchRow(DecimalValue("2.50"))));
  EXPECT_THAT(Tags(), ElementsAre("3", "2.50"));
}

TEST_F(ContractTest, ConstantsAreEncodedByTheirContracts) {
  EXPECT_THAT(Register("t", "SELECT quote(:c)", {DecimalNamed("c")}, {}, {Named("c", 0.5)}),
              FailsNaming("INVALID_VALUE", "parameter", ":c"));
  ASSERT_OK(Register("t", "SELECT quote(:c)", {DecimalNamed("c")}, {}, {Named("c", 5)}));
  EXPECT_THAT(ToLines(MustExecute(FromTemplate("t"))), ElementsAre("'5'"));
}

TEST_F(ContractTest, ColumnsOfTheTemplateAndTheStatementAreDecoded) {
  const auto registered = Register("t", "SELECT '100.00' AS price, 1 AS live, '1.0' AS plain", {},
                                   {DecimalNamed("price")});
  ASSERT_OK(registered);
  EXPECT_EQ(registered->description().columns(0).kind(), v1::SCALAR_KIND_DECIMAL);
  const v1::Statement statement = FromTemplate("t", ContractFor("live", v1::SCALAR_KIND_BOOL));
  const auto check = [](const Columns& columns) {
    ASSERT_EQ(columns.size(), 3);
    EXPECT_EQ(columns[0].kind(), v1::SCALAR_KIND_DECIMAL);
    EXPECT_EQ(columns[1].kind(), v1::SCALAR_KIND_BOOL);
    EXPECT_EQ(columns[2].kind(), v1::SCALAR_KIND_UNSPECIFIED);
  };
  const v1::StatementResult result = MustExecute(statement);
  check(result.columns());
  check(client().Query(statement).columns());
  check(client().Describe(statement).value().columns());
  ASSERT_EQ(result.rows_size(), 1);
  EXPECT_EQ(result.rows(0).SerializeAsString(),
            BatchRow(DecimalValue("100"), true, "1.0").SerializeAsString());
}

TEST_F(ContractTest, AStoredValueThatBreaksItsContractIsDataLoss) {
  Must("CREATE TABLE quote(price)");
  ASSERT_OK(Register("t", "SELECT price FROM quote", {}, {DecimalNamed("price")}));
  for (const std::string_view bad : {"'1e3'", "1.5", "5", "NULL", "x'31'", "CAST(x'ff' AS TEXT)"}) {
    Must("DELETE FROM quote");
    Must(absl::StrCat("INSERT INTO quote VALUES ('1.5'), (", bad, ")"));
    for (const auto& read :
         {FromTemplate("t"), Sql("SELECT * FROM quote", DecimalNamed("price"))}) {
      EXPECT_THAT(Everywhere(read),
                  testing::Each(AllOf(Fails(Code::kDataLoss),
                                      FailsNaming("BROKEN_CONTRACT", "column", "price"))));
    }
  }
}

TEST_F(ContractTest, AWriteThatReturnsTheWrongThingIsUndone) {
  const std::string_view sql = "INSERT INTO item(tag) VALUES ('a') RETURNING tag";
  EXPECT_THAT(Try(sql, DecimalNamed("tag")), Fails(Code::kDataLoss));
  EXPECT_THAT(Try(sql, DecimalNamed("other")), Fails(Code::kInvalidArgument));
  EXPECT_THAT(Tags(), IsEmpty());
}

TEST_F(ContractTest, ContractsFollowColumnsThatMove) {
  Must("CREATE TABLE quote(venue, price)");
  Must("INSERT INTO quote VALUES ('x', '1.50')");
  const v1::Statement price = Sql("SELECT * FROM quote", DecimalNamed("price"));
  const v1::Statement size = Sql("SELECT * FROM quote", DecimalNamed("size"));
  EXPECT_THAT(Everywhere(price), testing::Each(IsOk()));
  Must("ALTER TABLE quote DROP COLUMN venue");
  Must("ALTER TABLE quote ADD COLUMN size DEFAULT '2.5'");
  EXPECT_THAT(Everywhere(size), testing::Each(IsOk()));
  EXPECT_EQ(MustExecute(price).rows().at(0).values(0).decimal(), "1.50");
  Must("ALTER TABLE quote DROP COLUMN size");
  EXPECT_THAT(Everywhere(size), testing::Each(FailsNaming("INVALID_REQUEST", "column", "size")));
}

TEST_F(ContractTest, AContractIsValidAndTheOnlyOneOfAnExistingName) {
  v1::Contract nested = ContractFor("a", v1::SCALAR_KIND_QUANTITY);
  nested.set_quantity_base(v1::SCALAR_KIND_ENUM);
  v1::Contract based = DecimalNamed("a");
  based.set_quantity_base(v1::SCALAR_KIND_INT32);
  v1::Contract listed = DecimalNamed("a");
  listed.add_enum_members("1");
  const std::vector<v1::Contract> cases[] = {{DecimalNamed("b")},
                                             {DecimalNamed("a"), DecimalNamed("a")},
                                             {ContractFor("a", v1::SCALAR_KIND_UNSPECIFIED)},
                                             {ContractFor("a", static_cast<v1::ScalarKind>(99))},
                                             {EnumContract("a", {})},
                                             {nested},
                                             {based},
                                             {listed}};
  const std::string_view sql = "SELECT :a AS a WHERE 0";
  for (const std::vector<v1::Contract>& contracts : cases) {
    const auto refused = FailsNaming("INVALID_REQUEST", "column", contracts[0].name());
    v1::Statement statement = Sql(sql, 1);
    statement.mutable_columns()->Add(contracts.begin(), contracts.end());
    EXPECT_THAT(Everywhere(statement), testing::Each(refused));
    EXPECT_THAT(client().Describe(statement), refused);
    EXPECT_THAT(Register("t", sql, {}, contracts), refused);
    EXPECT_THAT(Register("t", sql, contracts), FailsSaying(Code::kInvalidArgument, "parameter "));
  }
  ASSERT_OK(Register("t", sql, {}, {DecimalNamed("a")}));
  EXPECT_THAT(client().Execute(FromTemplate("t", 1, DecimalNamed("a"))),
              FailsSaying(Code::kInvalidArgument, "two contracts"));
}

TEST_F(ContractTest, TheCommandBindsAndPrintsExactValues) {
  const Outcome printed = Inkwell(
      {"sql", "SELECT :b AS b, :n AS n, :g AS g, :d AS d, :t AS t", "--format=json",
       "--param=b:bool=true", "--param=n:decimal=1.50", absl::StrCat("--param=g:guid=", kGuid),
       "--param=d:date=2027-01-02", "--param=t:instant=2027-01-02T09:30:00Z", "--column=b:bool",
       "--column=n:DECIMAL", "--column=g:guid", "--column=d:date", "--column=t:instant"});
  EXPECT_EQ(printed.out,
            absl::StrCat(R"({"b":true,"n":"1.50","g":")", kGuid,
                         R"(","d":"2027-01-02","t":"2027-01-02T09:30:00.0000000+00:00"})", "\n"))
      << printed.err;
  EXPECT_THAT(Inkwell({"sql", "SELECT :n", "--param=n:decimal=1,5"}).err,
              HasSubstr("parameter :n"));
  EXPECT_THAT(Inkwell({"sql", "SELECT 2 AS b", "--column=b:bool"}).err, HasSubstr("column b"));
  EXPECT_EQ(Inkwell({"sql", "SELECT 2 AS b", "--column=b"}).exit_code, 2);
}

}  // namespace
}  // namespace inkwell::test
