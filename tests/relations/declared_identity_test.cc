#include "tests/relations/fixture.h"

namespace inkwell::test {
namespace {

TEST_F(RelationTest, APageThatWouldSkipARowWithTheSameIdentityFails) {
  v1::RelationQuery query = Query(
      Order(Table("t", "things", {Required("name", kString)}, {"name"}), {Asc(Field("name"))}));
  query.mutable_root()->mutable_order()->mutable_input()->mutable_source()->add_ascii_fields(
      "name");
  query.set_limit(1);
  EXPECT_THAT(Fetch(RunRequest(query)).status, Fails(Code::kDataLoss, "BROKEN_CONTRACT"));

  query.set_limit(2);
  const Page page = Fetch(RunRequest(query));
  EXPECT_OK(page.status);
  EXPECT_THAT(page.rows, ElementsAre("a", "a"));
  EXPECT_NE(page.next_cursor, "");
}

}  // namespace
}  // namespace inkwell::test
