// The input is a RunRelationRequest in the text format, over the tables of the relation tests.
#include <absl/log/check.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>
#include <sqlite3.h>

#include <algorithm>

#include "storage/relations/operations.h"
#include "storage/scalars/codec.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/message_mutator.h"
#include "tests/relations/generator.h"

namespace inkwell::fuzz {
namespace {

// Enough for the seeds. A join of many tables has too many rows to read.
constexpr int kMaxProgressCalls = 200;

absl::Status RunWithArguments(storage::Connection& connection, const v1::Statement& sql) {
  ABSL_ASSIGN_OR_RETURN(auto statement, connection.Prepare(sql.sql(), storage::Trust::kUser));
  for (int i = 0; i < sql.args_size(); ++i) {
    std::string scratch;
    ABSL_ASSIGN_OR_RETURN(const storage::Cell cell, storage::Encode(sql.args(i), scratch));
    ABSL_RETURN_IF_ERROR(statement.BindCopy(i, cell));
  }
  return statement.Step().status();
}

storage::Connection& SampleDatabase() {
  static const storage::Settings kSettings{.slow_statement = std::chrono::hours(1)};
  static const auto kConnection = [] {
    auto connection = storage::Connection::OpenScratch(kSettings).value();
    for (const v1::Statement& statement : test::MakeRandomData(1, /*indexed=*/true).statements) {
      CHECK_OK(RunWithArguments(*connection, statement));
    }
    return connection;
  }();
  return *kConnection;
}

std::optional<v1::RunRelationRequest> ParseRequest(std::string_view text) {
  struct Silence : google::protobuf::io::ErrorCollector {
    void RecordError(int, int, std::string_view) override {}
  } silence;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&silence);
  parser.SetRecursionLimit(100);  // As on the wire.
  v1::RunRelationRequest request;
  if (!parser.ParseFromString(text, &request)) return std::nullopt;
  return request;
}

std::string PrintRequest(const v1::RunRelationRequest& request) {
  google::protobuf::TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  std::string text;
  CHECK(printer.PrintToString(request, &text));
  return text;
}

// The compiler leaves it to SQLite to find out whether tables and columns exist.
bool NamesOnlyWhatExists(v1::RelationQuery query) {
  for (google::protobuf::Message* message : AllMessages(query)) {
    const auto* source = google::protobuf::DynamicCastMessage<v1::Relation::Source>(message);
    if (source == nullptr) continue;
    const auto exists = [&](const std::string& column) {
      return sqlite3_table_column_metadata(SampleDatabase().handle(), nullptr,
                                           source->table().c_str(), column.c_str(), nullptr,
                                           nullptr, nullptr, nullptr, nullptr) == SQLITE_OK;
    };
    for (const v1::RelationField& field : source->fields()) {
      if (!exists(field.column().empty() ? field.contract().name() : field.column())) return false;
      if (!field.presence_column().empty() && !exists(field.presence_column())) return false;
    }
  }
  return true;
}

// Gives the cursor of the next page, if there is one.
absl::StatusOr<std::string> RunToEnd(const v1::RunRelationRequest& request) {
  int calls = 0;
  const auto within_budget = [&] {
    return ++calls <= kMaxProgressCalls ? absl::OkStatus() : kTimedOut("too many steps");
  };
  const storage::Supervision supervision(SampleDatabase(), within_budget);
  storage::RelationPager pager(request);
  v1::RunRelationResponse response;
  for (bool more = true; more;) {
    std::string page;
    ABSL_ASSIGN_OR_RETURN(more, pager.NextPage(SampleDatabase(), page));
    INKWELL_REQUIRE(response.ParseFromString(page));
  }
  return response.next_cursor();
}

// What a query that compiles may still fail with: bad parameters, or rows that break its contracts.
bool IsExcusable(const absl::Status& status) {
  return !absl::IsInternal(status) && !storage::kInvalidSql.Is(status);
}

absl::StatusOr<bool> CheckRelation(std::string_view text) {
  std::optional<v1::RunRelationRequest> request = ParseRequest(text);
  if (!request) return false;
  v1::CompileRelationRequest compile;
  *compile.mutable_query() = request->query();
  v1::CompileRelationResponse compiled;
  if (const absl::Status status = CompileRelation(SampleDatabase(), compile, compiled);
      !status.ok()) {
    INKWELL_REQUIRE(IsExcusable(status));
    return false;
  }
  if (!NamesOnlyWhatExists(request->query())) return false;
  ABSL_ASSIGN_OR_RETURN(
      const storage::Statement statement,
      SampleDatabase().Prepare(compiled.definition().sql(), storage::Trust::kUser));
  INKWELL_REQUIRE(!statement.traits().writes);
  INKWELL_REQUIRE(statement.column_count() == compiled.definition().columns_size());

  absl::StatusOr<std::string> cursor = RunToEnd(*request);
  if (cursor.ok() && !cursor->empty()) {
    request->set_cursor(*cursor);
    cursor = RunToEnd(*request);
    INKWELL_REQUIRE(ToError(cursor.status()).reason() != "SQLITE_REL_CURSOR");
  }
  if (!IsExcusable(cursor.status())) return cursor.status();
  return true;
}

Inputs RelationSeeds() {
  Inputs seeds;
  for (uint32_t seed = 0; seed < 60; ++seed) {
    test::RandomQuery query = test::MakeRandomQuery(seed);
    if (query.ordered) query.request.mutable_query()->set_limit(2);
    seeds.push_back(PrintRequest(query.request));
  }
  return seeds;
}

std::string MutateRelation(std::string_view input, std::string_view donor, uint32_t seed) {
  v1::RunRelationRequest request = ParseRequest(input).value_or(v1::RunRelationRequest());
  v1::RunRelationRequest other = ParseRequest(donor).value_or(request);
  MutateMessage(request, other, seed);
  return PrintRequest(request);
}

}  // namespace

Harness RelationsHarness() { return {"relations", CheckRelation, RelationSeeds, MutateRelation}; }

}  // namespace inkwell::fuzz
