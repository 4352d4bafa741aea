#include "server/calls/handlers/pipeline_item.h"

#include "base/wire.h"

namespace inkwell::server {
namespace {

// The id of a call that cannot be parsed as a whole. It builds nothing, as the call may be huge.
uint64_t SalvageId(std::string_view call) {
  constexpr uint8_t kIdTag = wire::Tag(v1::Call::kIdFieldNumber, wire::kVarint);
  wire::Field id;
  return wire::TakeNext(call, kIdTag, id) ? id.varint : 0;
}

}  // namespace

Operation::Outcome PipelineItem::Start(std::string_view wire, storage::TimePoint received_at) {
  auto& request = *google::protobuf::Arena::Create<v1::Call>(&arena());
  if (absl::Status parsed = Parse(wire, request); !parsed.ok()) {
    id_ = SalvageId(wire);
    return parsed;
  }
  id_ = request.id();
  const storage::Duration timeout = request.timeout_ms() == 0
                                        ? call().engine().settings().default_deadline
                                        : std::chrono::milliseconds(request.timeout_ms());
  deadline = {received_at + timeout, &call().cancelled()};
  if (request.has_sql() || request.has_cancel()) {
    if (request.has_sql()) timer_.Start(call().loop().shared().routes.sql_observer(), received_at);
    request_ = &request;
    bytes = charge().bytes();
    return std::nullopt;
  }
  const Routes::Pipelined& kind = call().loop().shared().routes.pipelined(request.request_case());
  if (kind.route == nullptr) {
    return storage::kInvalidRequest("the call has no request that this daemon knows");
  }
  timer_.Start(kind.route->observer, received_at);
  if (request.has_execute()) {  // The commonest is spared reflection.
    return Operation::Start(kind.route->method, request.execute(), *reply_->mutable_execute());
  }
  return Operation::Start(kind.route->method,
                          v1::Call::GetReflection()->GetMessage(request, kind.request),
                          *v1::Reply::GetReflection()->MutableMessage(reply_, kind.response));
}

bool PipelineItem::StartSql(OpenSessions& sessions) {
  sql_ = std::make_unique<SqlCall>(sessions, request_->sql(), *reply_->mutable_sql());
  sql_->deadline = deadline;
  sql_->bytes = bytes;
  return sql_->Start([this, hold = Call::Hold(call())] { OnFinished(absl::OkStatus()); });
}

const v1::Reply& PipelineItem::Conclude(const absl::Status& status) {
  timer_.Stop(sql_ ? static_cast<absl::StatusCode>(reply_->sql().error().code()) : status.code());
  if (!status.ok()) {
    reply_ = google::protobuf::Arena::Create<v1::Reply>(&arena());
    *reply_->mutable_error() = ToError(status);
  }
  reply_->set_id(id_);
  return *reply_;
}

}  // namespace inkwell::server
