#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>

#include <functional>
#include <nlohmann/json.hpp>

#include "tests/entities/entity_fixture.h"

namespace inkwell::test {
namespace {

struct DotNetMigration {
  std::string sql;
  std::string fingerprint;
};

DotNetMigration DotNetRuns(const std::string& variant = "") {
  const auto vectors = nlohmann::json::parse(ReadFile("tests/vectors/migration_fingerprints.json"));
  for (const nlohmann::json& each : vectors["cases"]) {
    if (each["name"] != "entity table runs" + variant) continue;
    return {each["statements"][0].get<std::string>(), each["fingerprint"].get<std::string>()};
  }
  ADD_FAILURE() << "no such vector";
  return {};
}

class MappingTest : public DaemonTest {
 protected:
  absl::StatusOr<v1::RegisterEntityResponse> Register(v1::EntityMapping mapping = RunsMapping()) {
    return client().RegisterEntity(Registration(std::move(mapping), "app"));
  }
  void Outside(const std::string& sql) { Outsider(daemon.database()).Rows(sql); }

  // The table and its history as the .NET adapter leaves them, with the row "a".
  void CreateAsDotNet(const DotNetMigration& migration) {
    Outside(absl::StrCat(
        "DROP TABLE IF EXISTS runs;", migration.sql,
        "CREATE TABLE IF NOT EXISTS __cohesive_schema_migrations_v1 (module TEXT NOT NULL, version "
        "INTEGER NOT NULL, fingerprint TEXT NOT NULL, PRIMARY KEY (module, version)) STRICT;"
        "REPLACE INTO __cohesive_schema_migrations_v1 VALUES ('app', 1, '",
        migration.fingerprint,
        "'); INSERT INTO runs VALUES ('a', '1.50', 't', 7, 3, 'k', 'g', 's')"));
  }

  static v1::EntityMapping WithNote() {
    v1::EntityMapping mapping = RunsMapping();
    *mapping.add_fields() = OrNull(ContractFor("Note", v1::SCALAR_KIND_STRING));
    return mapping;
  }
};

TEST_F(MappingTest, TheTableAndItsFingerprintAreThoseOfDotNetAndTheMappingSurvivesARestart) {
  const auto response = Register();
  ASSERT_OK(response);
  EXPECT_EQ(response->initial_migration(), DotNetRuns().sql);
  Restart();
  EXPECT_OK(client().UpsertEntity("runs", Put(RunOf("a"))));
  EXPECT_OK(Register(response->mapping()));
  EXPECT_THAT(Rows("SELECT fingerprint FROM __cohesive_schema_migrations_v1 WHERE module = 'app'"),
              ElementsAre(DotNetRuns().fingerprint));
}

TEST_F(MappingTest, ColumnsAreQuotedAndOrderedByTheirFieldsNames) {
  v1::EntityMapping mapping = MappingOf(
      "odd",
      {OrNull(ContractFor("a", v1::SCALAR_KIND_BOOL)), ContractFor("B", v1::SCALAR_KIND_STRING)},
      "B");
  mapping.set_table("x\"; --");
  (*mapping.mutable_column_names())["B"] = "z\"?1";
  const auto response = Register(mapping);
  ASSERT_OK(response);
  EXPECT_THAT(response->initial_migration(),
              testing::AllOf(HasSubstr("\"z\"\"?1\" TEXT NOT NULL,\n    \"a\" INTEGER,\n"),
                             HasSubstr("PRIMARY KEY (\"z\"\"?1\")\n")));
  ASSERT_OK(client().UpsertEntity("odd", Put(EntityOf({{"B", "id"}, {"a", nullptr}}))));
  ASSERT_OK(client().UpsertEntity("odd", Put(EntityOf({{"B", "id"}, {"a", true}}))));
  EXPECT_TRUE(client().GetEntity(EntityAt("odd", "id")).value().value().fields().at("a").boolean());
  EXPECT_FALSE(client().GetEntity(EntityAt("odd", "id", "other")).value().has_value());
  EXPECT_TRUE(client().DeleteEntity(DeletionOf("odd", "id")).value().deleted());
}

TEST_F(MappingTest, ABadMappingIsRefusedWithItsCause) {
  using M = v1::EntityMapping;
  const std::pair<std::string, std::function<void(M&)>> cases[] = {
      {"name", [](M& m) { m.clear_name(); }},
      {"fields", [](M& m) { m.clear_fields(); }},
      {"twice", [](M& m) { m.mutable_fields(0)->set_name("Id"); }},
      {"`kind`", [](M& m) { m.mutable_fields(0)->clear_kind(); }},
      {"`identity_field`", [](M& m) { m.clear_identity_field(); }},
      {"identity field must", [](M& m) { m.mutable_fields(1)->set_nullable(true); }},
      {"partition field must", [](M& m) { m.set_partition_field("Version"); }},
      {"reserved", [](M& m) { m.set_table("SQLite_runs"); }},
      {"reserved", [](M& m) { m.set_table("__Cohesive_runs"); }},
      {"`column_names`", [](M& m) { (*m.mutable_column_names())["Nope"] = "x"; }},
      {"taken", [](M& m) { (*m.mutable_column_names())["Id"] = "TENANT"; }},
      {"taken", [](M& m) { (*m.mutable_column_names())["Id"] = "__COHESIVE_token"; }},
  };
  for (const auto& [cause, spoil] : cases) {
    M mapping = RunsMapping();
    spoil(mapping);
    EXPECT_THAT(Register(mapping), IsRefused(cause));
  }
  ASSERT_OK(Register());
  M twin = RunsMapping();
  twin.set_name("RUNS");
  EXPECT_THAT(Register(twin), Fails(Code::kAlreadyExists, "MAPPING_EXISTS"));
}

TEST_F(MappingTest, ADotNetTableIsAdoptedWithTheIdsOfItsRows) {
  for (const std::string variant : {"", ", generated on Windows"}) {
    CreateAsDotNet(DotNetRuns(variant));
    const auto response = Register();
    ASSERT_OK(response);
    EXPECT_EQ(response->initial_migration(), DotNetRuns(variant).sql);
    EXPECT_OK(client().UpsertEntity("runs", IfToken(RunOf("a", 2), "k")));
    EXPECT_OK(client().UpsertEntity("runs", Put(RunOf("b"))));
    EXPECT_THAT(Rows("SELECT Notional, __cohesive_graph, __cohesive_shape FROM runs ORDER BY Id"),
                ElementsAre("2|g|s", "1|g|s"));
    EXPECT_EQ(Register().value().mapping().graph_id(), "g");
    Outside("DELETE FROM __inkwell_entities");
  }
}

TEST_F(MappingTest, RowsOfSeveralShapesAreAdoptedOnlyIfTheMappingNamesOne) {
  CreateAsDotNet(DotNetRuns());
  Outside("INSERT INTO runs VALUES ('b', '1', 't', 7, 3, 'k', 'g2', 's')");
  EXPECT_THAT(Register(), Fails(Code::kFailedPrecondition, "AMBIGUOUS_SHAPE"));
  v1::EntityMapping mapping = RunsMapping();
  mapping.set_graph_id("g2");
  ASSERT_OK(Register(mapping));
  EXPECT_THAT(client().GetEntity(EntityAt("runs", "a")), HasAnotherShape());
  EXPECT_TRUE(client().GetEntity(EntityAt("runs", "b")).value().has_value());
}

TEST_F(MappingTest, AdoptionNeedsTheHistoryAndTheLayoutOfTheMapping) {
  const DotNetMigration runs = DotNetRuns();
  const std::tuple<const char*, const char*, const char*> changes[] = {
      {"\"Notional\" TEXT NOT NULL", "\"Notional\" TEXT", "\"notional\" is TEXT instead"},
      {"\"Version\" INTEGER", "\"Version\" TEXT", "\"version\" is TEXT"},
      {"\"Version\" INTEGER", "\"Other\" INTEGER", "no column \"version\""},
      {"(\"Tenant\", \"Id\")", "(\"Id\", \"Tenant\")", "of the key"},
      {"\"Id\" TEXT", "\"Id\" TEXT COLLATE NOCASE", "collation"},
      {" STRICT", "", "STRICT"},
  };
  for (const auto& [from, to, cause] : changes) {
    CreateAsDotNet({absl::StrReplaceAll(runs.sql, {{from, to}}), runs.fingerprint});
    EXPECT_THAT(Register(), FailsSaying(Code::kFailedPrecondition, cause));
  }
  CreateAsDotNet({runs.sql, "another"});
  EXPECT_THAT(Register(), Fails(Code::kFailedPrecondition, "CHANGED_MIGRATION"));
  EXPECT_THAT(client().RegisterEntity(Registration(RunsMapping())),
              FailsSaying(Code::kFailedPrecondition, "no history"));

  CreateAsDotNet(runs);
  Outside(
      "ALTER TABLE runs ADD Note TEXT;"
      "INSERT INTO __cohesive_schema_migrations_v1 VALUES ('app', 2, 'later')");
  EXPECT_THAT(Register(), FailsSaying(Code::kFailedPrecondition, "its column \"note\""));
  EXPECT_OK(Register(WithNote()));
}

TEST_F(MappingTest, AChangedMappingTakesAMigrationAndANewRevision) {
  v1::ApplyMigrationsRequest plan;
  plan.set_module("app");
  const auto migrate = [&](const std::string& sql) {
    v1::Migration& migration = *plan.add_migrations();
    migration.set_version(plan.migrations_size());
    migration.add_statements(sql);
    EXPECT_OK(client().ApplyMigrations(plan));
  };
  migrate(Register().value().initial_migration());
  ASSERT_OK(client().UpsertEntity("runs", Put(RunOf("a"))));

  const auto exists = Fails(Code::kAlreadyExists, "MAPPING_EXISTS");
  v1::RegisterEntityRequest change = Registration(WithNote(), "app");
  change.mutable_replaces()->set_shape_id("shape.entity.runs");
  EXPECT_THAT(client().RegisterEntity(change), exists);
  change.mutable_mapping()->set_shape_id("runs/2");
  EXPECT_THAT(client().RegisterEntity(change), Fails(Code::kFailedPrecondition, "SCHEMA_DIFFERS"));
  migrate("ALTER TABLE runs ADD Note TEXT");
  EXPECT_THAT(Register(change.mapping()), exists);
  EXPECT_OK(client().RegisterEntity(change));
  EXPECT_OK(client().RegisterEntity(change));
  EXPECT_THAT(Register(), exists);

  EXPECT_THAT(client().GetEntity(EntityAt("runs", "a")), HasAnotherShape());
  migrate("UPDATE runs SET Note = 'old', __cohesive_shape = 'runs/2'");
  EXPECT_EQ(client().GetEntity(EntityAt("runs", "a")).value().value().fields().at("Note").text(),
            "old");
}

TEST_F(MappingTest, AQueuedWriteIsJudgedByTheMappingThatHoldsWhenItRuns) {
  ASSERT_OK(Register());
  v1::EntityMapping next = WithNote();
  next.set_shape_id("runs/2");
  Outsider outsider(daemon.database());
  outsider.Rows(
      absl::StrCat("BEGIN IMMEDIATE; ALTER TABLE runs ADD Note TEXT; UPDATE __inkwell_entities SET "
                   "definition = x'",
                   absl::BytesToHexString(next.SerializeAsString()), "'"));
  RawPipeline pipeline(daemon);
  const uint64_t id = pipeline.Send(UpsertCall(Put(RunOf("a"))));
  pipeline.AwaitArrival();
  outsider.Rows("COMMIT");
  EXPECT_THAT(pipeline.AwaitReply(id), IsRefused("\"Note\": it is missing"));
}

}  // namespace
}  // namespace inkwell::test
