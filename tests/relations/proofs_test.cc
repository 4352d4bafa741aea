// What guards prove, and which orders are proved free of ties.
#include "tests/relations/fixture.h"

namespace inkwell::test {
namespace {

class GuardTest : public RelationTest {
 protected:
  static v1::Expression Positive(std::string_view field) { return Gt(Field(field), Constant(0)); }

  // Whether `guard` being true makes `field` definite, by each way in which a fact flows.
  bool Proves(const v1::Expression& guard, std::string_view field) {
    const bool proved = Accepts(Filter(Things(), All({guard, Positive(field)})));
    EXPECT_EQ(Accepts(Filter(Things(), Any({Not(guard), Positive(field)}))), proved);
    EXPECT_EQ(Accepts(Filter(Filter(Things(), guard), Positive(field))), proved);
    EXPECT_EQ(Accepts(Filter(Project(Filter(Things(), guard), "p", {{"x", Field(field)}}),
                             Positive("x"))),
              proved);
    return proved;
  }

  bool Accepts(const v1::Relation& root, std::string_view binding = "") {
    const absl::Status verdict = Verdict(root, binding);
    if (!verdict.ok()) {
      EXPECT_THAT(verdict, Fails(Code::kInvalidArgument, "SQLITE_REL_COMPARISON"));
    }
    return verdict.ok();
  }
};

TEST_F(GuardTest, EqualityProvesWhatIsKnownOfTheOtherSide) {
  EXPECT_TRUE(Proves(Eq(Field("loose"), Field("id")), "loose"));
  EXPECT_TRUE(Proves(Eq(Constant(5), Field("loose")), "loose"));
  EXPECT_TRUE(Proves(Eq(Field("optional"), Field("nullable")), "optional"));
  EXPECT_FALSE(Proves(Eq(Field("loose"), Field("nullable")), "loose"));
  EXPECT_FALSE(Proves(Eq(Field("loose"), Field("optional")), "loose"));
  EXPECT_FALSE(Proves(Ne(Field("loose"), Field("id")), "loose"));
}

TEST_F(GuardTest, NotNullProvesNothingOfAFieldThatMayBeMissing) {
  const v1::Expression present = Ne(Field("loose"), Missing());
  const v1::Expression not_null = Ne(Field("loose"), Null());
  EXPECT_TRUE(Proves(Ne(Field("nullable"), Null()), "nullable"));
  EXPECT_TRUE(Proves(Ne(Field("optional"), Missing()), "optional"));
  EXPECT_TRUE(Proves(All({present, not_null}), "loose"));
  EXPECT_FALSE(Proves(Ne(Field("optional"), Null()), "optional"));
  EXPECT_FALSE(Proves(not_null, "loose"));
  EXPECT_FALSE(Proves(present, "loose"));
}

TEST_F(GuardTest, FactsPassOnlyForwardsAndThroughATrueAllOrAFalseAny) {
  const v1::Expression is_null = Eq(Field("nullable"), Null());
  const v1::Expression other = Positive("id");
  EXPECT_TRUE(Proves(Not(Any({other, is_null})), "nullable"));
  EXPECT_FALSE(Proves(Not(All({other, is_null})), "nullable"));
  EXPECT_FALSE(Proves(Any({other, Not(is_null)}), "nullable"));
  EXPECT_FALSE(Proves(is_null, "nullable"));
  EXPECT_FALSE(Accepts(Filter(Things(), All({Positive("nullable"), Not(is_null)}))));
}

TEST_F(GuardTest, OneFieldOfALeftJoinProvesThatItMatched) {
  const v1::Relation join =
      LeftJoin(Things("a"), Things("b"), Eq(Field("a", "id"), Field("b", "id")));
  const v1::Relation matched = Filter(join, Ne(Field("b", "name"), Missing()));
  EXPECT_FALSE(Accepts(Filter(join, Gt(Field("b", "id"), Constant(0))), "a"));
  EXPECT_TRUE(Accepts(Filter(matched, Gt(Field("b", "id"), Constant(0))), "a"));
  EXPECT_FALSE(Accepts(Filter(matched, Gt(Field("b", "optional"), Constant(0))), "a"));
  EXPECT_FALSE(Accepts(Filter(matched, Gt(Field("b", "nullable"), Constant(0))), "a"));
}

class UniqueKeyTest : public RelationTest {
 protected:
  // Whether ordering by `fields` is accepted.
  bool IsKey(const v1::Relation& input, const std::vector<v1::Expression>& fields) {
    std::vector<v1::SortKey> keys;
    keys.reserve(fields.size());
    for (const v1::Expression& field : fields) keys.push_back(Asc(field, kLast));
    const absl::Status verdict = Verdict(Order(input, keys), "a");
    if (!verdict.ok()) {
      EXPECT_THAT(verdict, IsRefusedAt("UNIQUE_ORDER", "root.order"));
    }
    return verdict.ok();
  }

  const v1::Relation a = Things("a");
  const v1::Relation b = Things("b");
  const v1::Expression a_id = Field("a", "id");
  const v1::Expression b_id = Field("b", "id");
  const v1::Expression a_other = Field("a", "nullable");
  const v1::Expression b_other = Field("b", "nullable");
};

TEST_F(UniqueKeyTest, ASourceHasItsWholeIdentity) {
  EXPECT_TRUE(IsKey(a, {a_id}));
  EXPECT_FALSE(IsKey(a, {a_other}));
  const v1::Relation pair = Table(
      "a", "things", {Required("id", kInt64), Required("name", kString)}, {"id", "name"}, {"name"});
  EXPECT_TRUE(IsKey(pair, {Field("name"), a_id}));
  EXPECT_FALSE(IsKey(pair, {a_id}));
  EXPECT_TRUE(IsKey(Project(a, "a", {{"x", a_id}}), {Field("x")}));
  EXPECT_FALSE(IsKey(Project(a, "a", {{"id", a_other}}), {a_id}));
}

TEST_F(UniqueKeyTest, AJoinCombinesKeysUnlessItsEqualitiesCoverOne) {
  for (const auto join : {&Join, &LeftJoin}) {
    EXPECT_TRUE(IsKey(join(a, b, Eq(a_other, b_other)), {a_id, b_id}));
    EXPECT_FALSE(IsKey(join(a, b, Eq(a_other, b_other)), {a_id}));
    EXPECT_TRUE(IsKey(join(a, b, All({Constant(true), Eq(a_other, b_id)})), {a_id}));
    EXPECT_FALSE(IsKey(join(a, b, Eq(a_other, b_id)), {b_id}));
    EXPECT_FALSE(IsKey(join(a, b, Any({Eq(a_other, b_id), Constant(true)})), {a_id}));
    EXPECT_FALSE(IsKey(join(a, b, Eq(b_other, b_id)), {a_id}));
  }
  EXPECT_TRUE(IsKey(Join(a, b, Eq(a_id, b_other)), {b_id}));
  EXPECT_FALSE(IsKey(LeftJoin(a, b, Eq(a_id, b_other)), {b_id}));
}

TEST_F(UniqueKeyTest, OnlyFieldsThatAnInnerJoinEquatesStandInForEachOther) {
  const v1::Relation by_other = Representative(b, {b_other}, {Asc(b_id)});
  const v1::Expression on = Eq(a_id, b_other);
  EXPECT_TRUE(IsKey(Join(a, by_other, on), {b_other}));
  EXPECT_FALSE(IsKey(LeftJoin(a, by_other, on), {b_other}));
  const v1::Relation c = Things("c");
  EXPECT_TRUE(IsKey(Join(Join(a, b, on), c, Constant(true)), {b_id, Field("c", "id")}));
}

TEST_F(UniqueKeyTest, GroupKeysAreAKeyUnlessNullAndMissingWouldTie) {
  for (const char* name : {"nullable", "optional", "price"}) {
    EXPECT_TRUE(IsKey(Representative(a, {Field(name)}, {Asc(a_id)}), {Field(name)})) << name;
  }
  const v1::Relation by_loose = Representative(a, {Field("loose")}, {Asc(a_id)});
  EXPECT_FALSE(IsKey(by_loose, {Field("loose")}));
  EXPECT_TRUE(IsKey(by_loose, {a_id}));
  EXPECT_FALSE(IsKey(Representative(a, {a_other, Eq(a_id, Constant(1))}, {Asc(a_id)}), {a_other}));
}

TEST_F(UniqueKeyTest, ARepresentativeCountsItsGroupKeys) {
  EXPECT_OK(Verdict(Representative(a, {a_id}, {Asc(Field("price"))})));
  EXPECT_THAT(Verdict(Representative(a, {Field("name")}, {Asc(Field("price"))})),
              IsRefusedAt("UNIQUE_ORDER", "root.representative"));
}

TEST_F(UniqueKeyTest, ANullableRightKeyCombinesAcrossALeftJoin) {
  const v1::Relation join = LeftJoin(a, Representative(b, {b_other}, {Asc(b_id)}), Ne(a_id, b_id));
  EXPECT_TRUE(IsKey(join, {a_id, b_other}));
  EXPECT_FALSE(IsKey(join, {b_other}));
}

}  // namespace
}  // namespace inkwell::test
