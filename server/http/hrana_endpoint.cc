#include "server/http/hrana_endpoint.h"

#include <boost/asio/any_completion_handler.hpp>
#include <boost/asio/post.hpp>

#include "base/framing.h"
#include "server/hrana/batch_run.h"
#include "server/hrana/json_output.h"

namespace inkwell::server::http {
namespace {

using Kind = hrana::Request::Kind;

// JSON takes about this many times the bytes that --max-response-size counts.
constexpr size_t kJsonGrowth = 4;
constexpr size_t kCursorPartSize = 32 * storage::kKiB;
// After this many requests or steps, the loop's other connections get a turn.
constexpr size_t kStepsInATurn = 256;

// The requests of one body, on their stream.
class StreamTurn {
 public:
  StreamTurn(Connection& connection, Streams& streams, std::unique_ptr<Stream> stream)
      : connection_(connection),
        streams_(streams),
        stream_(std::move(stream)),
        output_memory_(connection.loop().memory()) {}

  Async<> RunPipeline(std::vector<hrana::Request>& requests);
  Async<> RunCursor(const hrana::Request& batch);

 private:
  Async<> RunSteps(const hrana::Request& request);
  Async<> Advance(hrana::BatchRun& run, absl::Status room);
  Async<> Describe(const hrana::Step& step);
  void RunAtOnce(hrana::Request& request);
  absl::Status CheckRoom(size_t held_bytes);
  void KeepStream(std::string_view baton);
  bool TurnIsOver() { return ++steps_ % kStepsInATurn == 0; }
  bool going() const { return broken_.ok() && !connection_.closed(); }
  HttpLoop& loop() const { return connection_.loop(); }

  Connection& connection_;
  Streams& streams_;
  std::unique_ptr<Stream> stream_;  // Null once it is closed.
  std::string output_;
  Charge output_memory_;
  absl::Status broken_;  // The stream's call has ended while a statement may have been running.
  size_t steps_ = 0;
};

Async<> StreamTurn::RunPipeline(std::vector<hrana::Request>& requests) {
  output_.reserve(512);
  output_ = R"({"results":[)";
  for (hrana::Request& request : requests) {
    if (!going()) break;
    if (TurnIsOver()) co_await asio::post(loop().context());
    if (&request != requests.data()) output_ += ',';
    if (!stream_) {
      hrana::AppendFailure(storage::kInvalidRequest("the stream is closed"), output_);
    } else if (request.kind == Kind::kDescribe) {
      co_await Describe(request.steps.front());
    } else if (request.kind <= Kind::kSequence) {
      co_await RunSteps(request);
    } else {
      RunAtOnce(request);
    }
  }
  const std::string baton = stream_ ? Streams::NewBaton() : "";
  absl::StrAppend(&output_, R"(],"baton":)", stream_ ? absl::StrCat("\"", baton, "\"") : "null",
                  R"(,"base_url":null})");
  requests.clear();
  KeepStream(baton);
  output_memory_.Set(0);
  Response response =
      broken_.ok() ? Response{.body = std::move(output_)} : Response::Refusal(broken_);
  co_await connection_.Send(std::move(response));
}

Async<> StreamTurn::RunCursor(const hrana::Request& batch) {
  const std::string baton = Streams::NewBaton();
  output_ = absl::StrCat(R"({"baton":")", baton, R"(","base_url":null})", "\n");
  hrana::CursorWriter writer(output_);
  for (hrana::BatchRun run(batch, stream_->session, writer); !run.done() && going();) {
    if (output_.size() >= kCursorPartSize) {
      co_await connection_.SendPart(output_, /*last=*/false);
      std::string().swap(output_);
    }
    co_await Advance(run, absl::OkStatus());
  }
  if (!broken_.ok()) {
    hrana::AppendFailure(broken_, output_);
    output_ += '\n';
  }
  KeepStream(baton);
  co_await connection_.SendPart(output_, /*last=*/true);
}

Async<> StreamTurn::RunSteps(const hrana::Request& request) {
  hrana::ResultWriter writer(request.kind, output_);
  for (hrana::BatchRun run(request, stream_->session, writer); !run.done() && going();) {
    co_await Advance(run, CheckRoom(writer.held_bytes()));
  }
  writer.Finish();
}

Async<> StreamTurn::Advance(hrana::BatchRun& run, absl::Status room) {
  const v1::Call* const call = run.Next(room);
  if (call == nullptr) {
    if (TurnIsOver()) co_await asio::post(loop().context());
    co_return;
  }
  if (!stream_->call) {
    static const Route& route =
        *loop().shared().routes.FindByPath("/inkwell.v1.PipelineService/Pipeline");
    stream_->call.emplace(loop(), route, connection_.credentials());
  }
  std::string message;
  AppendElement(*call, message);
  const absl::StatusOr<std::string> answer =
      co_await connection_.Exchange(*stream_->call, std::move(message));
  v1::PipelineResponse response;
  if (kOutcomeUnknown.Is(answer.status())) {
    broken_ = answer.status();
  } else if (!answer.ok()) {
    stream_->call.reset();
    run.Refuse(answer.status());
  } else if (response.ParseFromString(*answer) && response.replies_size() == 1) {
    run.Take(response.replies(0), loop().memory().CheckRoom(kJsonGrowth * answer->size()));
  } else {
    broken_ = storage::kInternal("a call got no single reply");
  }
}

Async<> StreamTurn::Describe(const hrana::Step& step) {
  const absl::StatusOr<const hrana::SqlText*> sql = stream_->session.SqlOf(step);
  absl::Status status = sql.ok() ? CheckRoom(0) : sql.status();
  v1::DescribeResponse description;
  description.set_read_only(true);
  if (status.ok() && (*sql)->gives_result) {
    v1::DescribeRequest request;
    request.mutable_statement()->set_sql((*sql)->text);
    LocalCall call(loop(), *loop().shared().routes.FindUnary(v1::DescribeRequest::descriptor()),
                   connection_.credentials());
    const absl::StatusOr<std::string> answer =
        co_await connection_.Exchange(call, request.SerializeAsString());
    status = answer.status();
    if (status.ok() && !description.ParseFromString(*answer)) {
      status = storage::kInternal("the description cannot be read");
    }
  }
  if (!status.ok()) co_return hrana::AppendFailure(status, output_);
  hrana::BeginResponse(Kind::kDescribe, output_);
  output_ += R"(,"result":)";
  hrana::AppendDescription(**sql, description, output_);
  output_ += "}}";
}

void StreamTurn::RunAtOnce(hrana::Request& request) {
  hrana::Session& session = stream_->session;
  if (request.kind == Kind::kStoreSql) {
    hrana::Step& step = request.steps.front();
    const absl::Status stored = session.Store(*step.sql_id, std::move(step.sql));
    if (!stored.ok()) return hrana::AppendFailure(stored, output_);
  }
  if (request.kind == Kind::kCloseSql) session.Forget(*request.steps.front().sql_id);
  hrana::BeginResponse(request.kind, output_);
  if (request.kind == Kind::kGetAutocommit) {
    absl::StrAppend(&output_, R"(,"is_autocommit":)", session.is_autocommit() ? "true" : "false");
  }
  output_ += "}}";
  if (request.kind == Kind::kClose) stream_.reset();
}

absl::Status StreamTurn::CheckRoom(size_t held_bytes) {
  const size_t size = output_.size() + held_bytes;
  const size_t limit = loop().engine().settings().max_response_size;
  output_memory_.Set(2 * size);  // It is copied as it grows.
  if (size > kJsonGrowth * limit) {
    return storage::PastLimit(
        storage::kResponseTooLarge,
        "the results are too large for one response; ask for fewer rows, or use a cursor",
        "max-response-size", limit);
  }
  if (size <= kSmallMessage || loop().memory().HasRoom(0)) return absl::OkStatus();
  return loop().memory().NoRoom();
}

void StreamTurn::KeepStream(std::string_view baton) {
  if (!stream_ || !going()) return stream_.reset();
  if (stream_->session.is_autocommit()) stream_->call.reset();
  streams_.Put(baton, connection_.credentials(), std::move(stream_));
}

// A large body would hold up the loop's other connections.
Async<absl::StatusOr<hrana::Body>> ParseAside(HttpLoop& loop, std::string_view json,
                                              hrana::Body::Form form, Charge& memory) {
  absl::StatusOr<hrana::Body> body;
  co_await asio::async_initiate<const asio::deferred_t&, void()>(
      [&](asio::any_completion_handler<void()> resume) {
        loop.side_thread().Post([&, resume = std::move(resume)](storage::QuickReader&) mutable {
          body = hrana::Body::Parse(json, form, memory);
          asio::post(loop.context(), std::move(resume));
        });
      },
      asio::deferred);
  co_return body;
}

}  // namespace

Async<> ServeHrana(Connection& connection, Streams& streams, hrana::Body::Form form) {
  const absl::StatusOr<std::string_view> json = co_await connection.ReadBody();
  if (!json.ok()) co_return co_await connection.Send(Response::Refusal(json.status()));
  Charge memory(connection.loop().memory());
  absl::StatusOr<hrana::Body> body;
  if (json->size() <= kSmallMessage) {
    body = hrana::Body::Parse(*json, form, memory);
  } else {
    body = co_await ParseAside(connection.loop(), *json, form, memory);
  }
  connection.DropBody();
  if (!body.ok()) co_return co_await connection.Send(Response::Refusal(body.status()));
  absl::StatusOr<std::unique_ptr<Stream>> stream =
      body->baton ? streams.Take(*body->baton, connection.credentials())
                  : std::make_unique<Stream>(connection.loop().memory());
  if (!stream.ok()) co_return co_await connection.Send(Response::Refusal(stream.status()));
  StreamTurn turn(connection, streams, *std::move(stream));
  if (form == hrana::Body::Form::kCursor) co_return co_await turn.RunCursor(body->requests.front());
  co_await turn.RunPipeline(body->requests);
}

}  // namespace inkwell::server::http
