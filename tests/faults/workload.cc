#include "tests/faults/workload.h"

#include <absl/log/check.h>
#include <absl/strings/substitute.h>
#include <google/protobuf/text_format.h>

#include <algorithm>

#include "storage/commits/commit_store.h"
#include "storage/entities/batch.h"
#include "storage/entities/registry.h"
#include "storage/maintenance/vacuum.h"
#include "storage/migrations/apply.h"
#include "storage/sql/execute.h"
#include "storage/sql/idempotency.h"
#include "storage/transitions/decision.h"

namespace inkwell::test {
namespace {

using absl::StrCat;
using absl::Substitute;
using storage::Connection;
using storage::Engine;
using Access = Request::Access;

constexpr size_t kAnySize = storage::kMiB;
constexpr int kAccounts = 24;  // Four to a page, so that a transfer changes two old pages.
constexpr std::string_view kNoteColumns = "(id INTEGER PRIMARY KEY, size INTEGER, body TEXT)";

// A note's body is its id, over and over.
constexpr std::string_view kBody = "replace(hex(zeroblob($1)), '00', $0 || ';')";

template <typename Message, typename... Arguments>
Message Parse(std::string_view format, const Arguments&... arguments) {
  Message message;
  CHECK(google::protobuf::TextFormat::ParseFromString(Substitute(format, arguments...), &message));
  return message;
}

absl::StatusOr<v1::StatementResult> Select(Connection& connection, std::string_view sql) {
  v1::ExecuteRequest request;
  request.add_statements()->set_sql(sql);
  v1::ExecuteResponse response;
  ABSL_RETURN_IF_ERROR(storage::Execute(connection, request, "", kAnySize, response));
  return std::move(*response.mutable_results(0));
}

std::string InsertNote(int id, size_t size) {
  return Substitute("INSERT INTO note VALUES ($0, $1, $2)", id, size, Substitute(kBody, id, size));
}

// Gives each request an id of its own.
class Author {
 public:
  explicit Author(Random& random) : random_(random) {}

  Script Opening() {
    return {{"schema", Step::Kind::kWrite, {Schema()}},
            {"mapping", Step::Kind::kWrite, {Mapping()}}};
  }

  // One note with a child row, and a transfer between two accounts.
  Request Note(size_t size = 0) {
    Request request;
    v1::ExecuteRequest execute;
    AddNote(request, *execute.mutable_statements(), size);
    return Executing(std::move(request), execute);
  }

  Request KeyedNoteThatEmits() {
    Request request{.repeatable = true};
    auto execute = Parse<v1::ExecuteRequest>(
        "idempotency_key: 'k$0' emit { emission_id: 'e$0' type: 't' payload: 'p' }", ++id_);
    request.marks = {{StrCat("key k", id_), 1}, {StrCat("emission e", id_), 1}, {"entries", 1}};
    AddNote(request, *execute.mutable_statements());
    return Executing(std::move(request), execute);
  }

  Request Doomed(std::string_view last_statement) {
    Request request{.doomed = true};
    v1::ExecuteRequest execute;
    AddNote(request, *execute.mutable_statements());
    execute.add_statements()->set_sql(last_statement);
    return Executing(std::move(request), execute);
  }

  // More than the writer's cache holds. It changes pages that have spilled, and then frees them.
  Request Large() {
    Request request;
    v1::ExecuteRequest execute;
    AddNote(request, *execute.mutable_statements());
    execute.add_statements()->set_sql(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30) "
        "INSERT INTO note SELECT -i, 0, hex(zeroblob(1500)) FROM n");
    execute.add_statements()->set_sql("UPDATE note SET size = 1 WHERE id < 0");
    execute.add_statements()->set_sql("DELETE FROM note WHERE id < 0");
    AddNote(request, *execute.mutable_statements(), 8000);
    return Executing(std::move(request), execute);
  }

  Request Interactive() {
    Request request{.access = Access::kInteractive};
    request.transcript = {
        Parse<v1::TransactRequest>("begin: BEGIN_WRITE idempotency_key: 'k$0'", ++id_),
        Parse<v1::TransactRequest>("savepoint: 's'"),
        Parse<v1::TransactRequest>("rollback_to: 's'"),
        Parse<v1::TransactRequest>("finish: FINISH_COMMIT")};
    request.marks[StrCat("key k", id_)] = 1;
    Request undone;
    AddNote(request, *request.transcript[0].mutable_statements());
    AddNote(undone, *request.transcript[1].mutable_statements());
    AddNote(request, *request.transcript[3].mutable_statements());
    return request;
  }

  // Of a table whose children would go with it, if foreign keys were left on.
  Request Rebuild() {
    return Migration({StrCat("CREATE TABLE rebuilt", kNoteColumns),
                      "INSERT INTO rebuilt SELECT * FROM note", "DROP TABLE note",
                      "ALTER TABLE rebuilt RENAME TO note", "CREATE INDEX by_size ON note(size)"});
  }

  Request Commit() {
    const auto commit = Parse<v1::CommitRequest>(
        R"(receipt_address { target: 't' partition: 'p' id: 'r$0' } result { json: '1' }
           writes { address { target: 't' partition: 'p' id: 'a$0' } value { json: '2' } }
           writes { address { target: 't' partition: 'p' id: 'b$0' } value { json: '3' } })",
        ++id_);
    const auto run = [commit](Engine& engine, Connection& connection) -> absl::Status {
      ABSL_ASSIGN_OR_RETURN(const auto intent, storage::Intent::From(commit, engine.settings()));
      v1::CommitResponse response;
      ABSL_RETURN_IF_ERROR(storage::Commit(connection, intent, response));
      return NeedsReceipt(response);
    };
    return Leaving({"item r", "item a", "item b"}, run);
  }

  Request Entities() {
    const auto upsert = Parse<v1::UpsertEntitiesRequest>(
        R"(entity_name: 'thing'
           writes { entity { fields { key: 'id' value { text: 'a$0' } } }
                    emit { emission_id: 'a$0' type: 't' } }
           writes { entity { fields { key: 'id' value { text: 'b$0' } } } })",
        ++id_);
    const auto run = [upsert](Engine& engine, Connection& connection) {
      v1::UpsertEntitiesResponse response;
      absl::Status stopped;
      return storage::EntityBatch(upsert, engine.settings())
          .Apply(connection, kAnySize, response, stopped);
    };
    Request request = Leaving({"thing a", "thing b", "emission a"}, run);
    request.marks["entries"] = 1;
    return request;
  }

  Request Transition() {
    const auto commit = Parse<v1::CommitTransitionRequest>(
        R"(entity_name: 'thing' decision: DECISION_APPLIED result: 'done'
           operation { authority_scope: 's' definition: 'd' subject_type: 'thing/v1'
                       subject_id: 't$0' input: 'i'
                       occurrence { process_instance_id: 'p$0' process_attempt_id: 'a'
                                    activation: 'a' token: 't' node: 'n' } }
           write { subject_condition: SUBJECT_CONDITION_MUST_BE_ABSENT
                   entity { fields { key: 'id' value { text: 't$0' } } } })",
        ++id_);
    const auto run = [commit](Engine&, Connection& connection) -> absl::Status {
      ABSL_ASSIGN_OR_RETURN(const auto identity, storage::IdentityOf(commit));
      v1::CommitTransitionResponse response;
      ABSL_RETURN_IF_ERROR(storage::CommitTransition(connection, commit, identity, response));
      return NeedsReceipt(response);
    };
    Request request = Leaving({"thing t", "creation t"}, run);
    request.marks["transitions"] = 1;
    return request;
  }

 private:
  static absl::Status NeedsReceipt(const auto& response) {
    return response.has_receipt() ? absl::OkStatus() : absl::InternalError(response.DebugString());
  }

  static Request Executing(Request request, const v1::ExecuteRequest& execute) {
    request.run = [execute, hash = storage::HashRequest(execute)](Engine&, Connection& connection) {
      v1::ExecuteResponse response;
      return storage::Execute(connection, execute, hash, kAnySize, response);
    };
    return request;
  }

  Request Leaving(const std::vector<std::string>& prefixes, decltype(Request::run) run) const {
    Request request{.witness = StrCat(prefixes[0], id_), .run = std::move(run), .repeatable = true};
    for (const std::string& prefix : prefixes) request.marks[StrCat(prefix, id_)] = 1;
    return request;
  }

  void AddNote(Request& request, storage::Statements& statements, size_t size = 0) {
    if (size == 0) size = 1 + Below(Below(4, random_) == 0 ? 2000 : 40, random_);
    request.witness = StrCat("note ", ++id_);
    request.marks[request.witness] = size;
    request.marks["children"] += id_;
    statements.Add()->set_sql(InsertNote(id_, size));
    statements.Add()->set_sql(Substitute("INSERT INTO child VALUES ($0)", id_));
    for (const int amount : {id_, -id_}) {
      const size_t account = Below(kAccounts, random_);
      request.marks[StrCat("account ", account)] += amount;
      statements.Add()->set_sql(
          Substitute("UPDATE account SET balance = balance + $0 WHERE id = $1", amount, account));
    }
  }

  Request Migration(const std::vector<std::string>& statements) {
    storage::Migrations plan;
    plan.Add()->set_version(1);
    plan[0].mutable_statements()->Assign(statements.begin(), statements.end());
    const auto run = [plan, module = StrCat("m", ++id_)](Engine&, Connection& connection) {
      return storage::ApplyMigrations(connection, module, plan).status();
    };
    Request request = Leaving({"module m"}, run);
    request.access = Access::kExclusive;
    return request;
  }

  Request Schema() {
    Request request = Migration(
        {StrCat("CREATE TABLE note", kNoteColumns), "CREATE INDEX by_size ON note(size)",
         "CREATE TABLE child(note INTEGER PRIMARY KEY REFERENCES note ON DELETE CASCADE)",
         "CREATE TABLE account(id INTEGER PRIMARY KEY, balance INTEGER NOT NULL, padding BLOB)",
         Substitute("WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT $0) "
                    "INSERT INTO account SELECT i, 0, zeroblob(900) FROM n",
                    kAccounts)});
    request.marks["accounts"] = kAccounts;
    return request;
  }

  static Request Mapping() {
    const auto registration = Parse<v1::RegisterEntityRequest>(
        R"(mapping { name: 'thing' identity_field: 'id' shape_id: 'thing/v1'
                     fields { name: 'id' kind: SCALAR_KIND_STRING } })");
    const auto run = [registration](Engine&, Connection& connection) {
      v1::RegisterEntityResponse response;
      return storage::RegisterEntity(connection, registration, response);
    };
    return {"mapping thing", {{"mapping thing", 1}}, Access::kExclusive, run};
  }

  Random& random_;
  int id_ = 0;
};

Request VacuumRequest() {
  const auto run = [](Engine& engine, Connection& connection) -> absl::Status {
    v1::VacuumResponse response;
    ABSL_RETURN_IF_ERROR(storage::Vacuum(connection, response));
    return engine.Checkpoint().status();
  };
  return {.access = Access::kOutsideTransaction, .run = run};
}

}  // namespace

Request CheckpointRequest() {
  return {.access = Access::kOutsideTransaction,
          .run = [](Engine& engine, Connection&) { return engine.Checkpoint().status(); }};
}

absl::StatusOr<Marks> ReadMarks(Connection& connection) {
  static const std::multimap<std::string, std::string> kColumnsOfTable = {
      {"note",
       StrCat("'note ' || id, iif(body = ", Substitute(kBody, "id", "size"), ", size, -1)")},
      {"child", "'children', sum(note)"},
      {"account", "'account ' || id, balance"},
      {"account", "'accounts', sum(padding = zeroblob(900))"},
      {"thing", "'thing ' || id, 1"},
      {"__cohesive_schema_migrations_v1", "'module ' || module, module GLOB 'm[0-9]*'"},
      {"__cohesive_storage_commits_v1", "'item ' || id, 1"},
      {"__inkwell_entities", "'mapping ' || name, 1"},
      {"__inkwell_idempotency", "'key ' || key, 1"},
      {"__inkwell_outbox", "'entries', count(entry)"},
      {"__inkwell_outbox_emissions", "'emission ' || id, 1"},
      {"__inkwell_transitions", "'transitions', count(receipt)"},
      {"__inkwell_creations", "'creation ' || subject, 1"}};
  ABSL_ASSIGN_OR_RETURN(const auto tables, Select(connection, "SELECT name FROM sqlite_schema"));
  std::string sql =
      "SELECT 'half a rebuild', count(name) FROM sqlite_schema WHERE name = 'rebuilt'";
  for (const v1::Row& table : tables.rows()) {
    const std::string& name = table.values(0).text();
    for (auto [each, end] = kColumnsOfTable.equal_range(name); each != end; ++each) {
      absl::StrAppend(&sql, " UNION ALL SELECT ", each->second, " FROM ", name);
    }
  }
  ABSL_ASSIGN_OR_RETURN(const auto found, Select(connection, sql));
  Marks marks;
  for (const v1::Row& row : found.rows()) {
    if (row.values(1).integer() != 0) marks[row.values(0).text()] += row.values(1).integer();
  }
  return marks;
}

Script MixedScript(int rounds, Random& random) {
  using enum Step::Kind;
  Author author(random);
  Script script = author.Opening();
  for (int round = 0; round < rounds; ++round) {
    Script steps = {
        {"one write", kWrite, {author.Note()}},
        {"keyed write", kWrite, {author.KeyedNoteThatEmits()}},
        {"group with a failure",
         kWrite,
         {author.Note(), author.Doomed("UPDATE account SET balance = NULL"), author.Note()}},
        {"group with a rollback",
         kWrite,
         {author.KeyedNoteThatEmits(),
          author.Doomed("UPDATE OR ROLLBACK account SET balance = NULL"), author.Note()}},
        {"group of stores", kWrite, {author.Commit(), author.Entities(), author.Transition()}},
        {"large write", kWrite, {author.Note(), author.Large(), author.Note()}},
        {"interactive", kWrite, {author.Interactive(), author.Note()}},
        {"transactions that share syncs",
         kWrite,
         {author.Large(), author.Interactive(), author.Interactive(),
          author.Doomed("UPDATE account SET balance = NULL"), author.KeyedNoteThatEmits(),
          author.Interactive()}},
        {"rebuild", kWrite, {author.Rebuild()}},
        {"checkpoint", kWrite, {CheckpointRequest()}},
        {"vacuum", kWrite, {VacuumRequest()}},
        {"read", kRead},
        {"restart", kRestart}};
    std::ranges::shuffle(steps, random);
    script.append_range(steps);
  }
  script.push_back({"last write", kWrite, {author.Note()}});
  return script;
}

Script ScriptOfWrites(int rounds, Random& random) {
  Script script = MixedScript(rounds, random);
  std::erase_if(script, [](const Step& step) {
    return step.kind != Step::Kind::kWrite || step.requests[0].witness.empty();
  });
  return script;
}

Script ScriptWithOneWrite(size_t bytes) {
  Random random;
  Author author(random);
  Script script = author.Opening();
  script.push_back({"sized write", Step::Kind::kWrite, {author.Note(bytes / 2)}});
  script.push_back({"last write", Step::Kind::kWrite, {author.Note()}});
  return script;
}

}  // namespace inkwell::test
