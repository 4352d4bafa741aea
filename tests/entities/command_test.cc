#include "tests/entities/entity_fixture.h"

namespace inkwell::test {
namespace {

using EntityCommandTest = DaemonTest;

TEST_F(EntityCommandTest, GetPrintsOneEntityAndListFollowsThePages) {
  ASSERT_OK(client().RegisterEntity(Registration(RunsMapping())));
  Must(
      Counting("INSERT INTO runs SELECT format('r%04d', x), '1.50', 't', x, 2, 'k', "
               "'inkwell.entities/v1', 'shape.entity.runs' FROM n",
               1002));
  EXPECT_EQ(Inkwell({"entity", "get", "runs", "r0003", "--format", "json"}).out,
            R"({"Id":"r0003","Notional":"1.50","Tenant":"t","Version":3,"_version":2,"_token":"k"})"
            "\n");
  const Outcome absent = Inkwell({"entity", "get", "runs", "r0003", "--partition", "u"});
  EXPECT_EQ(absent.exit_code, 1);
  EXPECT_THAT(absent.err, HasSubstr("NO_SUCH_ENTITY"));

  Lines list = {"entity", "list", "runs", "--partition", "t", "--format", "json", "--field", "Id"};
  EXPECT_EQ(std::ranges::count(Inkwell(list).out, '\n'), 1002);
  list.append_range(Lines{"--after", "r0007", "--limit", "1"});
  EXPECT_EQ(Inkwell(list).out, R"({"Id":"r0008","_version":2,"_token":"k"})"
                               "\n");
}

}  // namespace
}  // namespace inkwell::test
