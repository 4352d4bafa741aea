#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class TemplateTest : public DaemonTest {
 protected:
  absl::StatusOr<v1::RegisterTemplateResponse> Register(
      std::string_view name, std::string_view sql, const std::vector<v1::Binding>& constants = {}) {
    v1::Template definition;
    definition.set_name(name);
    definition.set_sql(sql);
    definition.mutable_constants()->Add(constants.begin(), constants.end());
    return client().RegisterTemplate(definition);
  }

  Lines Call(const v1::Statement& statement) { return ToLines(MustExecute(statement)); }

  Lines Names() {
    const auto list = client().ListTemplates();
    EXPECT_OK(list);
    Lines names;
    if (!list.ok()) return names;
    for (const v1::Template& definition : list->templates()) names.emplace_back(definition.name());
    return names;
  }
};

TEST_F(TemplateTest, RunsThroughEveryRpc) {
  const auto added = Register("add", "INSERT INTO item(tag) VALUES (:tag)");
  ASSERT_OK(added);
  EXPECT_FALSE(added->description().read_only());
  ASSERT_OK(Register("count", "SELECT count(*) FROM item"));

  MustExecute(FromTemplate("add", Named("tag", "a")));
  MustExecute(FromTemplate("add", BatchRow("b"), BatchRow("c")));
  ASSERT_OK(client().BeginWrite().Commit({FromTemplate("add", "d")}));
  RowStream rows = client().Query(FromTemplate("count"));
  const v1::Row* row = rows.Next();
  ASSERT_NE(row, nullptr) << rows.status();
  EXPECT_EQ(ToLine(*row), "4");
  EXPECT_OK(client().Describe(FromTemplate("add")));
}

TEST_F(TemplateTest, CallersBindWhatTheConstantsLeave) {
  ASSERT_OK(Register("pair", "SELECT :fixed, :free", {Named("fixed", "c")}));
  EXPECT_THAT(Call(FromTemplate("pair", Named("free", 1))), ElementsAre("c|1"));
  EXPECT_THAT(Call(FromTemplate("pair", 2)), ElementsAre("c|2"));
  EXPECT_THAT(client().Execute(FromTemplate("pair", Named("free", 1), Named("fixed", "d"))),
              Fails(Code::kInvalidArgument));
  EXPECT_THAT(client().Execute(FromTemplate("pair")), Fails(Code::kInvalidArgument));
  EXPECT_THAT(Try("SELECT :fixed, :free", Named("free", 1)), Fails(Code::kInvalidArgument));
}

TEST_F(TemplateTest, ADefinitionNeverChanges) {
  ASSERT_OK(Register("t", "SELECT :c", {Named("c", 1)}));
  EXPECT_OK(Register("t", "SELECT :c", {Named("c", 1)}));
  EXPECT_THAT(Register("t", "SELECT :c", {Named("c", 2)}),
              Fails(Code::kAlreadyExists, "TEMPLATE_EXISTS"));
  EXPECT_THAT(Register("t", "SELECT -:c", {Named("c", 1)}),
              Fails(Code::kAlreadyExists, "TEMPLATE_EXISTS"));
  EXPECT_THAT(Call(FromTemplate("t")), ElementsAre("1"));
}

TEST_F(TemplateTest, SurvivesACrash) {
  ASSERT_OK(Register("t", "SELECT :c", {Named("c", Blob("\xff"))}));
  daemon.Kill();
  Restart();
  EXPECT_THAT(Names(), ElementsAre("t"));
  EXPECT_THAT(Call(FromTemplate("t")), ElementsAre("x'ff'"));
}

TEST_F(TemplateTest, ADeletedNameCanMeanSomethingNew) {
  ASSERT_OK(Register("t", "SELECT 'old'"));
  EXPECT_THAT(Call(FromTemplate("t")), ElementsAre("old"));
  ASSERT_OK(client().DeleteTemplate("t"));
  EXPECT_THAT(client().Execute(FromTemplate("t")), Fails(Code::kNotFound, "UNKNOWN_TEMPLATE"));
  EXPECT_THAT(client().DeleteTemplate("t"), Fails(Code::kNotFound, "UNKNOWN_TEMPLATE"));
  ASSERT_OK(Register("t", "INSERT INTO item(tag) VALUES ('new') RETURNING tag"));
  EXPECT_THAT(Call(FromTemplate("t")), ElementsAre("new"));
}

TEST_F(TemplateTest, ABadDefinitionIsNotStored) {
  EXPECT_THAT(Register("", "SELECT 1"), Fails(Code::kInvalidArgument));
  EXPECT_THAT(Register("t", "SELECT * FROM absent"), Fails(Code::kInvalidArgument));
  EXPECT_THAT(Register("t", "SELECT 1; SELECT 2"), Fails(Code::kInvalidArgument));
  for (const std::vector<v1::Binding>& constants : {std::vector{Named("other", 1)},
                                                    {Named("c", 1), Named("c", 2)},
                                                    {Named("c", v1::Value())},
                                                    {Named("c", ResultOf(0))}}) {
    EXPECT_THAT(Register("t", "SELECT :c", constants), Fails(Code::kInvalidArgument));
  }
  EXPECT_THAT(Names(), IsEmpty());
}

TEST_F(TemplateTest, OneWhoseTableIsGoneFailsAlone) {
  ASSERT_OK(Register("tags", "SELECT tag FROM item"));
  Must("DROP TABLE item");
  Restart();
  EXPECT_THAT(client().Execute(FromTemplate("tags")), FailsSaying(Code::kInvalidArgument, "item"));
  EXPECT_OK(client().DeleteTemplate("tags"));
}

}  // namespace
}  // namespace inkwell::test
