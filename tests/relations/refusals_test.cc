#include "tests/relations/fixture.h"

namespace inkwell::test {
namespace {

class RefusalTest : public RelationTest {
 protected:
  absl::Status Where(const v1::Expression& predicate) {
    return Verdict(Filter(Things(), predicate));
  }
  // `Things()` with one more field, at index 6.
  static v1::Relation With(const v1::RelationField& field) {
    v1::Relation source = Things();
    *source.mutable_source()->add_fields() = field;
    return source;
  }
  static v1::Expression True() { return Constant(true); }
};

TEST_F(RefusalTest, UnsetPartsAreRefused) {
  EXPECT_THAT(Verdict(v1::Relation()), IsRefusedAt("NODE", "root"));
  EXPECT_THAT(Verdict(Join(Things(), {}, True())), IsRefusedAt("NODE", "root.join.right"));
  EXPECT_THAT(Where({}), IsRefusedAt("EXPRESSION", "root.filter.predicate"));
  EXPECT_THAT(Where(All({True(), Any({})})),
              IsRefusedAt("EXPRESSION", "root.filter.predicate.all.operands[1]"));
  EXPECT_THAT(Where(Compare({}, Field("id"), Field("id"))),
              IsRefusedAt("EXPRESSION", "root.filter.predicate"));
}

TEST_F(RefusalTest, AConstantIsExactAndWellFormed) {
  for (const v1::Value& value : {v1::Value(), ToValue(1.5), DecimalValue("1e"), DateValue("x")}) {
    EXPECT_THAT(Where(Eq(Field("price"), Constant(value))),
                IsRefusedAt("CONSTANT", "root.filter.predicate.comparison.right"));
  }
}

TEST_F(RefusalTest, TheResultIsOneVisibleBindingAndItsFields) {
  EXPECT_THAT(Verdict(Things(), "other"), IsRefusedAt("TERMINAL", "binding"));
  EXPECT_THAT(Verdict(Join(Things("a"), Things("b"), True())), IsRefusedAt("TERMINAL", "binding"));
  EXPECT_THAT(Verdict(Selecting(Things(), "t", {"id", "x"})), IsRefusedAt("TERMINAL", "fields[1]"));
}

TEST_F(RefusalTest, ASourceHasABindingAndOneOrigin) {
  v1::Relation both = Things();
  both.mutable_source()->set_entity_name("runs");
  for (const v1::Relation& source :
       {Things(""), both, Table("t", "", {Required("id", kInt64)}, {"id"}),
        Table("t", std::string_view("a\0b", 3), {Required("id", kInt64)}, {"id"})}) {
    EXPECT_THAT(Verdict(source), IsRefusedAt("SOURCE", "root.source"));
  }
}

TEST_F(RefusalTest, AFieldHasANameAContractAndPresenceOnlyIfOptional) {
  constexpr std::string_view kNode = "root.source.fields[6]";
  EXPECT_THAT(Verdict(With(Required("", kInt64))), IsRefusedAt("PATH", kNode));
  EXPECT_THAT(Verdict(With(Required("id", kInt64))), IsRefusedAt("PATH", kNode));
  EXPECT_THAT(Verdict(With(Required("x", {}))), IsRefusedAt("ENCODING", kNode));
  v1::RelationField needless = Required("x", kInt64);
  needless.set_presence_column("has_x");
  for (const v1::RelationField& field : {needless, Optional(ContractFor("x", kInt64), ""),
                                         Optional(ContractFor("x", kInt64), "X")}) {
    EXPECT_THAT(Verdict(With(field)), IsRefusedAt("PRESENCE", kNode));
  }
  v1::Relation ascii = Things();
  ascii.mutable_source()->add_ascii_fields("id");
  EXPECT_THAT(Verdict(ascii), IsRefusedAt("ENCODING", "root.source.ascii_fields[0]"));
}

TEST_F(RefusalTest, AnIdentityIsOfDistinctDefiniteIntegersOrStrings) {
  v1::Relation source = Things();
  source.mutable_source()->add_identity("name");
  EXPECT_OK(Verdict(source));
  for (const char* second : {"id", "price", "nullable", "optional", "unknown"}) {
    source.mutable_source()->set_identity(1, second);
    EXPECT_THAT(Verdict(source), IsRefusedAt("IDENTITY", "root.source.identity[1]")) << second;
  }
  source.mutable_source()->clear_identity();
  EXPECT_THAT(Verdict(source), IsRefusedAt("IDENTITY", "root.source"));
}

TEST_F(RefusalTest, AReferenceMatchesExactlyOneVisibleField) {
  EXPECT_THAT(Where(Not(Field("x"))), IsRefusedAt("FIELD", "root.filter.predicate.negation"));
  EXPECT_THAT(Verdict(Join(Things("a"), Things("b"), Eq(Field("id"), Field("b", "id"))), "a"),
              IsRefusedAt("FIELD", "root.join.predicate.comparison.left"));
  EXPECT_THAT(
      Verdict(Order(Project(Things(), "p", {{"id", Field("id")}}), {Asc(Field("t", "id"))})),
      IsRefusedAt("FIELD", "root.order.keys[0].value"));
}

TEST_F(RefusalTest, AParameterIsDeclaredOnceAndDefinite) {
  EXPECT_THAT(Where(Param("p")), IsRefusedAt("PARAMETER", "root.filter.predicate"));
  for (const v1::Contract& second : {ContractFor("p", kBool), OrNull(ContractFor("q", kBool)),
                                     ContractFor("1q", kBool), ContractFor("q; --", kBool)}) {
    EXPECT_THAT(Verdict(Query(Things(), {ContractFor("p", kBool), second})),
                IsRefusedAt("PARAMETER", "parameters[1]"));
  }
}

TEST_F(RefusalTest, AJoinHasAKnownKindAndDistinctBindings) {
  EXPECT_THAT(Verdict(Join(Things(), Things(), True())), IsRefusedAt("JOIN", "root.join"));
  v1::Relation join = Join(Things("a"), Things("b"), True());
  join.mutable_join()->set_kind(static_cast<v1::Relation::Join::Kind>(3));
  EXPECT_THAT(Verdict(join, "a"), IsRefusedAt("JOIN", "root.join"));
}

TEST_F(RefusalTest, ThereIsNoThreeValuedLogic) {
  EXPECT_THAT(Where(Field("id")), IsRefusedAt("BOOLEAN", "root.filter.predicate"));
  EXPECT_THAT(Where(Not(Null())), IsRefusedAt("BOOLEAN", "root.filter.predicate.negation"));
  EXPECT_THAT(
      Verdict(Filter(With(Required(OrNull(ContractFor("b", kBool)))), Any({True(), Field("b")}))),
      IsRefusedAt("BOOLEAN", "root.filter.predicate.any.operands[1]"));
}

TEST_F(RefusalTest, ATypeIsOnlyComparedGroupedOrSortedIfItAllowsThat) {
  for (const auto kind : {v1::SCALAR_KIND_GUID, v1::SCALAR_KIND_BYTES, v1::SCALAR_KIND_QUANTITY,
                          v1::SCALAR_KIND_ENTITY_REFERENCE}) {
    const v1::Relation source = With(Required("x", kind));
    EXPECT_THAT(Verdict(Filter(source, Eq(Field("x"), Null()))),
                IsRefusedAt("EQUALITY_ENCODING", "root.filter.predicate"));
    EXPECT_THAT(Verdict(Representative(source, {Field("x")}, {Asc(Field("id"))})),
                IsRefusedAt("EQUALITY_ENCODING", "root.representative.keys[0]"));
  }
  for (const auto kind : {kBool, kString, v1::SCALAR_KIND_GUID}) {
    EXPECT_THAT(Verdict(Order(With(Required("x", kind)), {Asc(Field("id")), Asc(Field("x"))})),
                IsRefusedAt("ORDER_ENCODING", "root.order.keys[1]"));
  }
  for (const v1::Expression& predicate :
       {Eq(Field("id"), Field("name")), Eq(Field("id"), True()), Lt(Field("name"), Field("name")),
        Lt(Field("id"), Null()), Ge(Field("price"), Constant(DateValue("2027-01-02")))}) {
    EXPECT_THAT(Where(predicate), IsRefusedAt("COMPARISON", "root.filter.predicate"));
  }
}

TEST_F(RefusalTest, ProjectionsAndSortKeysAreComplete) {
  EXPECT_THAT(Verdict(Project(Things(), "p", {})), IsRefusedAt("INVALID", "root.project"));
  EXPECT_THAT(Verdict(Project(Things(), "p", {{"x", True()}, {"x", True()}})),
              IsRefusedAt("INVALID", "root.project.fields[1]"));
  v1::SortKey aimless = Asc(Field("id"));
  aimless.clear_direction();
  for (const v1::SortKey& key : {aimless, Asc(Field("nullable")), Desc(Field("optional"))}) {
    EXPECT_THAT(Verdict(Order(Things(), {key, Asc(Field("id"))})),
                IsRefusedAt("INVALID", "root.order.keys[0]"));
  }
}

TEST_F(RefusalTest, ALimitNeedsAnOrderThatReachesTheRoot) {
  const v1::Relation ordered = Order(Things(), {Asc(Field("id"))});
  for (const v1::Relation& root : {Things(), Join(ordered, Things("u"), True()),
                                   Representative(ordered, {}, {Asc(Field("id"))})}) {
    v1::RelationQuery query = Selecting(root, "t", {});
    query.set_limit(1);
    EXPECT_THAT(Verdict(query), IsRefusedAt("UNIQUE_ORDER", "limit"));
  }
}

TEST_F(RefusalTest, ACursorBelongsToItsQueryAndParameters) {
  const auto request = [](const v1::SortKey& key, int above) {
    v1::RelationQuery query =
        Selecting(Order(Filter(Things(), Gt(Field("id"), Param("above"))), {key}), "t", {"id"});
    *query.add_parameters() = ContractFor("above", kInt64);
    query.set_limit(1);
    return RunRequest(query, {Named("above", above)});
  };
  v1::RunRelationRequest same = request(Asc(Field("id")), 0);
  const std::string cursor = Fetch(same).next_cursor;
  ASSERT_FALSE(cursor.empty());
  for (auto other : {request(Desc(Field("id")), 0), request(Asc(Field("id")), 1)}) {
    other.set_cursor(cursor);
    EXPECT_THAT(Fetch(other).status, IsRefusedAt("CURSOR", "cursor"));
  }
  for (size_t size = 1; size < cursor.size(); ++size) {
    same.set_cursor(cursor.substr(0, size));
    EXPECT_THAT(Fetch(same).status, IsRefusedAt("CURSOR", "cursor")) << size;
  }
  Must("DELETE FROM things WHERE id = 1");
  same.set_cursor(cursor);
  same.mutable_query()->set_limit(5);
  EXPECT_THAT(Fetch(same).rows, ElementsAre("2", "3"));
}

auto IsPastALimit() { return Fails(Code::kInvalidArgument, "SQLITE_REL_LIMIT"); }

TEST_F(RefusalTest, ATreeNestsAtMost32Deep) {
  v1::Relation filters = Things();
  v1::Expression negations = True();
  for (int depth = 1; depth < 31; ++depth) {
    filters = Filter(filters, True());
    negations = Not(negations);
  }
  EXPECT_EQ(Results(Query(Filter(filters, True()))).size(), 3);
  EXPECT_EQ(Results(Query(Filter(Things(), negations))).size(), 3);
  EXPECT_THAT(Verdict(Filter(Filter(filters, True()), True())), IsPastALimit());
  EXPECT_THAT(Where(Not(negations)), IsPastALimit());

  for (int depth = 0; depth < 200; ++depth) negations = Not(std::move(negations));
  EXPECT_THAT(Fetch(RunRequest(Query(Filter(Things(), negations)))).status,
              Fails(Code::kInvalidArgument, "INVALID_REQUEST"));
}

TEST_F(RefusalTest, ATreeHasAtMost512NodesAnd16Sources) {
  EXPECT_EQ(Results(Query(Filter(Things(), All(std::vector(509, True()))))).size(), 3);
  EXPECT_THAT(Where(All(std::vector(510, True()))), IsPastALimit());

  v1::Relation joins = Things();
  for (int source = 2; source <= 16; ++source) {
    const std::string name = absl::StrCat("t", source);
    joins = LeftJoin(joins, Things(name), Eq(Field("t", "id"), Field(name, "id")));
  }
  EXPECT_THAT(Results(Selecting(joins, "t16", {"id"})), UnorderedElementsAre("1", "2", "3"));
  EXPECT_THAT(Verdict(Join(joins, Things("t17"), True()), "t"), IsPastALimit());
}

TEST_F(RefusalTest, KeysFieldsAndBytesAreLimited) {
  EXPECT_OK(Verdict(Order(Things(), std::vector(32, Asc(Field("id"))))));
  EXPECT_THAT(Verdict(Order(Things(), std::vector(33, Asc(Field("id"))))), IsPastALimit());
  EXPECT_THAT(Where(Eq(Field("name"), Constant(std::string(256 << 10, 'x')))), IsPastALimit());

  v1::Relation wide = Things();
  const auto widen = [&] {
    const std::string name = absl::StrCat("f", wide.source().fields_size());
    *wide.mutable_source()->add_fields() = Required(name, kInt64);
  };
  while (wide.source().fields_size() < 512) widen();
  EXPECT_OK(Verdict(wide));
  widen();
  EXPECT_THAT(Verdict(wide), IsPastALimit());
}

TEST_F(RefusalTest, ProjectionsThatDoubleAnExpressionAreRefusedOrStaySmall) {
  v1::Relation tree = Project(Things(), "p", {{"x", Eq(Field("id"), Constant(1))}});
  for (int level = 0; level < 27; ++level) {
    tree = Project(tree, "p", {{"x", All({Field("x"), Field("x"), Field("x")})}});
  }
  const Page page = Fetch(RunRequest(Query(tree)));
  if (page.status.ok()) {
    EXPECT_THAT(page.rows, UnorderedElementsAre("TRUE", "FALSE", "FALSE"));
  } else {
    EXPECT_THAT(page.status, IsPastALimit());
  }
}

}  // namespace
}  // namespace inkwell::test
