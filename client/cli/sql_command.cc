// inkwell sql: runs its arguments as one transaction.

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/command.h"
#include "client/cli/parameters.h"
#include "client/cli/printing/error_metadata.h"

namespace inkwell::cli {
namespace {

struct SqlArguments {
  std::vector<std::string> statements;
  std::vector<std::string> parameters;
  std::vector<std::string> columns;
  std::vector<std::string> expectations;
};

// Binds each parameter in every statement that names it.
absl::Status BindParameters(const std::vector<std::string>& arguments,
                            v1::ExecuteRequest& request) {
  std::vector<absl::flat_hash_set<std::string_view>> names;
  for (const v1::Statement& statement : request.statements()) {
    names.push_back(ParameterNames(statement.sql()));
  }
  absl::flat_hash_set<std::string> given;
  for (const std::string& argument : arguments) {
    ABSL_ASSIGN_OR_RETURN(const v1::Binding binding, ParseParameter(argument));
    const std::string& name = binding.name();
    if (!given.insert(name).second) return kBadArgument("--param ", name, " is given twice");
    bool used = false;
    for (int i = 0; i < request.statements_size(); ++i) {
      if (!names[i].contains(name)) continue;
      AddPart(*request.mutable_statements(i), binding);
      used = true;
    }
    if (!used) return kBadArgument("--param ", name, " is given, but no statement has :", name);
  }
  return absl::OkStatus();
}

// Parses STATEMENT=ROWS.
absl::Status AddExpectation(std::string_view argument, v1::ExecuteRequest& request) {
  const std::pair<std::string_view, std::string_view> sides =
      absl::StrSplit(argument, absl::MaxSplits('=', 1));
  int number = 0;
  uint64_t rows = 0;
  if (!absl::SimpleAtoi(sides.first, &number) || !absl::SimpleAtoi(sides.second, &rows) ||
      number < 1 || number > request.statements_size()) {
    return kBadArgument("--expect takes STATEMENT=ROWS with a statement from 1 to ",
                        request.statements_size(), ", not '", argument, "'");
  }
  v1::Statement& statement = *request.mutable_statements(number - 1);
  if (statement.has_expect()) return kBadArgument("--expect ", number, " is given twice");
  AddPart(statement, ExpectRows(rows));
  return absl::OkStatus();
}

absl::StatusOr<v1::ExecuteRequest> BuildRequest(const SqlArguments& arguments) {
  v1::ExecuteRequest request;
  for (const std::string& sql : arguments.statements) {
    *request.add_statements() = Sql(sql);
    if (!IsUtf8(sql)) return kBadArgument("statement ", request.statements_size(), " is not UTF-8");
  }
  ABSL_RETURN_IF_ERROR(BindParameters(arguments.parameters, request));
  for (const std::string& column : arguments.columns) {
    ABSL_ASSIGN_OR_RETURN(v1::Contract contract, ParseColumn(column));
    AddPart(*request.mutable_statements()->rbegin(), std::move(contract));
  }
  for (const std::string& expectation : arguments.expectations) {
    ABSL_RETURN_IF_ERROR(AddExpectation(expectation, request));
  }
  return request;
}

// The API counts statements from 0, and the command's options from 1.
absl::Status CountingFromOne(const absl::Status& failure) {
  v1::Error error = ToError(failure);
  const std::optional<size_t> index = NumberInMetadata(error, "statement");
  if (!index) return failure;
  std::string_view cause = error.message();
  if (!absl::ConsumePrefix(&cause, absl::StrCat("statement ", *index, ": "))) return failure;
  error.set_message(absl::StrCat("statement ", *index + 1, ": ", cause));
  return ToStatus(error);
}

absl::Status RunSql(const SqlArguments& arguments, Session& session) {
  ABSL_ASSIGN_OR_RETURN(const v1::ExecuteRequest request, BuildRequest(arguments));
  if (request.statements_size() == 1) {
    const v1::Statement& only = request.statements(0);
    ABSL_ASSIGN_OR_RETURN(const v1::DescribeResponse description,
                          session.client.Describe(Sql(only.sql()), session.call));
    if (description.read_only() && !description.columns().empty()) {
      RowStream rows = session.client.Query(only, session.call);
      return session.output.Print(rows);
    }
  }
  const absl::StatusOr<v1::ExecuteResponse> response =
      session.client.Execute(request, session.call);
  if (!response.ok()) return CountingFromOne(response.status());
  for (const v1::StatementResult& result : response->results()) {
    ABSL_RETURN_IF_ERROR(session.output.Print(result));
  }
  return absl::OkStatus();
}

}  // namespace

void AddSqlCommand(Commands& commands, CLI::App& app) {
  const auto arguments = std::make_shared<SqlArguments>();
  CLI::App& command =
      commands.Add(app, "sql", "Run SQL statements as one transaction",
                   [arguments](Session& session) { return RunSql(*arguments, session); });
  command.add_option("statement", arguments->statements, "One statement in each argument")
      ->type_name("SQL")
      ->required();
  command
      .add_option("--param", arguments->parameters,
                  absl::StrCat("Bind :NAME, as text by default; TYPE is ", kParameterTypes))
      ->type_name("NAME[:TYPE]=VALUE")
      ->allow_extra_args(false);
  command
      .add_option(
          "--column", arguments->columns,
          absl::StrCat("Check a result column of the last statement; TYPE is ", kColumnTypes))
      ->type_name("NAME:TYPE")
      ->allow_extra_args(false);
  command
      .add_option("--expect", arguments->expectations,
                  "Fail unless statement N (from 1) changes or returns exactly ROWS rows")
      ->type_name("N=ROWS")
      ->allow_extra_args(false);
}

}  // namespace inkwell::cli
