// A request's bytes, through HTTP's parser and then Hrana's, and its steps against made-up replies.
#include <boost/json/parse.hpp>

#include "server/hrana/batch_run.h"
#include "server/http/request_parser.h"
#include "storage/errors.h"
#include "tests/fuzz/harness.h"

namespace inkwell::fuzz {
namespace {

namespace hrana = server::hrana;

constexpr size_t kMaxBody = 4096;

// Nothing unless it is one whole request. The bytes come in pieces of the given size.
std::optional<std::string> BodyOf(std::string_view request, size_t piece) {
  server::http::RequestParser parser(kMaxBody);
  std::string waiting;
  while (!parser.is_done()) {
    boost::system::error_code error = boost::beast::http::error::need_more;
    if (!waiting.empty()) waiting.erase(0, parser.put(boost::asio::buffer(waiting), error));
    if (!error) continue;
    if (error != boost::beast::http::error::need_more || request.empty()) return std::nullopt;
    waiting += request.substr(0, piece);
    request.remove_prefix(std::min(piece, request.size()));
  }
  return parser.body();
}

// As the daemon would answer, if each statement with a "!" failed.
v1::Reply ReplyTo(const v1::SqlRequest& request) {
  v1::Reply reply;
  v1::SqlResponse& response = *reply.mutable_sql();
  for (const v1::Statement& statement : request.statements()) {
    const uint32_t index = response.state().next_statement();
    if (statement.sql().contains('!')) {
      *response.mutable_error() =
          ToError(WithMetadata(storage::kInvalidSql(statement.sql()), "statement", index));
      break;
    }
    if (hrana::SqlText(statement.sql()).gives_result) {
      response.add_results()->add_columns()->set_name(statement.sql());
    }
    response.mutable_state()->set_next_statement(index + 1);
  }
  return reply;
}

absl::Status CheckSteps(const hrana::Request& request, hrana::Session& session) {
  std::string output;
  hrana::ResultWriter writer(request.kind, output);
  hrana::BatchRun run(request, session, writer);
  for (size_t turns = 0; !run.done(); ++turns) {
    INKWELL_REQUIRE(turns < request.steps.size());
    if (const v1::Call* call = run.Next(absl::OkStatus()))
      run.Take(ReplyTo(call->sql()), absl::OkStatus());
  }
  writer.Finish();
  boost::system::error_code error;
  const boost::json::value result = boost::json::parse(output, error);
  INKWELL_REQUIRE(!error);
  if (request.kind != hrana::Request::Kind::kBatch) return absl::OkStatus();
  for (const char* list : {"/response/result/step_results", "/response/result/step_errors"}) {
    INKWELL_REQUIRE(result.at_pointer(list).as_array().size() == request.steps.size());
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> CheckHttp(std::string_view input) {
  const std::optional<std::string> sent = BodyOf(input, input.size());
  INKWELL_REQUIRE(sent == BodyOf(input, 7));
  INKWELL_REQUIRE(sent.value_or("").size() <= kMaxBody);
  server::MemoryPool pool(storage::kMiB);
  server::Charge memory(pool);
  hrana::Session session(pool);
  for (const auto form : {hrana::Body::Form::kPipeline, hrana::Body::Form::kCursor}) {
    const auto body = hrana::Body::Parse(sent ? *sent : input, form, memory);
    if (!body.ok()) continue;
    for (const hrana::Request& request : body->requests) {
      if (request.kind > hrana::Request::Kind::kSequence) continue;
      ABSL_RETURN_IF_ERROR(CheckSteps(request, session));
    }
    return true;
  }
  return false;
}

Inputs HttpSeeds() {
  const std::string pipeline = R"({"baton":null,"requests":[
      {"type":"store_sql","sql_id":1,"sql":"SELECT 1"},{"type":"describe","sql_id":1},
      {"type":"execute","stmt":{"sql":"SELECT ?, :a","want_rows":false,
        "args":[{"type":"integer","value":"-7"},{"type":"blob","base64":"AP8"},{"type":"null"}],
        "named_args":[{"name":"a","value":{"type":"float","value":1.5e3}}]}},
      {"type":"sequence","sql":"SELECT 1; SELECT '\u00e9'"},{"type":"close"}]})";
  const std::string cursor = R"({"baton":"b","batch":{"steps":[{"stmt":{"sql":"BEGIN"}},
      {"condition":{"type":"ok","step":0},"stmt":{"sql":"PRAGMA foreign_keys"}},
      {"condition":{"type":"and","conds":[{"type":"not","cond":{"type":"is_autocommit"}}]},
       "stmt":{"sql":"SELECT !"}},{"stmt":{"sql_id":2}},{"stmt":{"sql":"SELECT 1; SELECT 2"}},
      {"condition":{"type":"error","step":2},"stmt":{"sql":"-- end\nROLLBACK;"}}]}})";
  const std::string head = "POST /v3/pipeline?a HTTP/1.1\r\nAuthorization: Bearer t\r\n";
  return {pipeline, cursor,
          absl::StrCat(head, "Content-Length: ", pipeline.size(), "\r\n\r\n", pipeline),
          absl::StrCat(head, "Origin: http://a\r\nTransfer-Encoding: chunked\r\n\r\n",
                       absl::Hex(cursor.size()), "\r\n", cursor, "\r\n0\r\n\r\n")};
}

}  // namespace

Harness HttpHarness() { return {"http", CheckHttp, HttpSeeds}; }

}  // namespace inkwell::fuzz
