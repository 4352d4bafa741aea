#include "client/internal/lane.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "base/framing.h"
#include "client/internal/envelope.h"
#include "inkwell/v1/pipeline.pb.h"

namespace inkwell::client_internal {
namespace {

constexpr char kPipelinePath[] = "/inkwell.v1.PipelineService/Pipeline";
constexpr size_t kMessageBytes = 1 << 20;

// How long past its deadline a sent call waits for the daemon's answer, which says what happened.
constexpr std::chrono::seconds kGrace{1};

}  // namespace

void Lane::Add(Call& call) {
  call.id = ++last_id_;
  unsent_.push_back(&call);
  next_expiry_ = std::min(next_expiry_, call.deadline);
}

void Lane::Cancel(Call& call) {
  if (std::erase(unsent_, &call) != 0) {
    Fail(call, CancelledByCaller());
  } else if (sent_.contains(call.id)) {
    unsent_cancels_.push_back(call.id);
  }
}

void Lane::Advance(Clock::time_point now) {
  if (unsent_.empty() && unsent_cancels_.empty()) return;
  if (!stream_) {
    if (now >= next_attempt_) Open(now);
  } else if (stream_->started && !stream_->writing && !stream_->broken) {
    Write(now);
  }
}

Lane& Lane::OnEvent(void* tag, bool ok) {
  const auto [lane, handler] = *static_cast<Tag*>(tag);
  (lane->*handler)(ok);
  if (lane->stream_->ended && !lane->stream_->writing) lane->Settle();
  return *lane;
}

void Lane::Expire(Clock::time_point now) {
  if (now < next_expiry_) return;
  next_expiry_ = Deadline::max();
  const absl::Status timed_out = connection_.TimedOut(last_failure_);
  const auto is_due = [&](Deadline expiry) {
    if (expiry > now) next_expiry_ = std::min(next_expiry_, expiry);
    return expiry <= now;
  };
  std::erase_if(unsent_, [&](Call* call) {
    if (!is_due(call->deadline)) return false;
    Fail(*call, timed_out);
    return true;
  });
  absl::erase_if(sent_, [&](const auto& entry) {
    Call& call = *entry.second;
    if (!is_due(call.deadline + kGrace)) return false;
    call.may_have_run = true;
    Fail(call, timed_out);
    return true;
  });
}

void Lane::Abandon(const absl::Status& cause) {
  for (Call* call : TakeSent()) {
    call->may_have_run = true;
    Fail(*call, cause);
  }
  FailUnsent(cause);
  if (stream_) stream_->attempt.context->TryCancel();
}

void Lane::Open(Clock::time_point now) {
  const Call& first = *unsent_.front();
  const bool unary = kind_ != Kind::kPipeline;
  ActiveStream& stream = stream_.emplace(ActiveStream{
      .attempt = connection_.NewAttempt(unary ? std::optional(first.deadline) : std::nullopt)});
  if (std::exchange(just_answered_, false) && stream.attempt.reuses_connection &&
      first.deadline > now) {
    return SendInOneStep();
  }
  stream.rpc = grpc::GenericStub(stream.attempt.channel)
                   .PrepareCall(stream.attempt.context.get(),
                                unary ? first.method.path : kPipelinePath, &queue_);
  stream.rpc->StartCall(&started_);
}

void Lane::SendInOneStep() {
  Call& call = *unsent_.front();
  unsent_.clear();
  sent_.emplace(call.id, &call);
  ActiveStream& stream = *stream_;
  stream.started = stream.broken = true;
  // gRPC keeps the reader with the call.
  const auto reader = grpc::GenericStub(stream.attempt.channel)
                          .PrepareUnaryCall(stream.attempt.context.get(), call.method.path,
                                            ToByteBuffer(call.request), &queue_);
  reader->StartCall();
  reader->Finish(&stream.incoming, &stream.status, &answered_);
}

void Lane::Write(Clock::time_point now) {
  std::string message;
  for (const uint64_t id : std::exchange(unsent_cancels_, {})) AppendCancel(id, message);
  bool any = !message.empty();
  while (!unsent_.empty()) {
    Call& call = *unsent_.front();
    if (any && message.size() + call.request.size() > kMessageBytes) break;
    unsent_.pop_front();
    if (call.deadline <= now) {
      Fail(call, connection_.TimedOut(last_failure_));
      continue;
    }
    if (kind_ == Kind::kUnary) {
      message = call.request;
    } else {
      AppendCall(call, now, message);
    }
    sent_.emplace(call.id, &call);
    any = true;
  }
  if (!any) return;
  grpc::WriteOptions options;
  if (kind_ == Kind::kUnary) options.set_last_message();
  stream_->writing = true;
  stream_->rpc->Write(ToByteBuffer(std::move(message)), options, &written_);
}

void Lane::Read() { stream_->rpc->Read(&stream_->incoming, &read_); }

void Lane::AwaitStatus() {
  stream_->broken = true;
  stream_->rpc->Finish(&stream_->status, &ended_);
}

void Lane::OnStarted(bool ok) {
  if (!ok) return AwaitStatus();
  stream_->started = true;
  last_failure_ = absl::OkStatus();
  Read();
}

void Lane::OnWritten(bool ok) {
  stream_->writing = false;
  if (!ok) stream_->broken = true;  // The read fails too, after any replies.
}

void Lane::OnRead(bool ok) {
  if (!ok) return AwaitStatus();
  backoff_.Reset();
  DeliverIncoming();
  kind_ == Kind::kPipeline ? Read() : AwaitStatus();
}

void Lane::OnAnswered(bool) {
  if (stream_->status.ok()) DeliverIncoming();
  stream_->ended = true;
}

void Lane::DeliverIncoming() {
  const auto message = std::make_shared<const ReceivedBytes>(stream_->incoming);
  if (kind_ == Kind::kPipeline) return DeliverReplies(message);
  for (Call* call : TakeSent()) Deliver(*call, message, message->view());
}

void Lane::OnEnded(bool) { stream_->ended = true; }

void Lane::DeliverReplies(const std::shared_ptr<const ReceivedBytes>& message) {
  for (std::string_view rest = message->view(); !rest.empty();) {
    const std::optional<std::string_view> element = TakeElement(rest);
    if (!element && rest.empty()) return;
    const std::optional<Reply> reply = element.and_then(ParseReply);
    if (!reply) return Abandon(absl::InternalError("the daemon sent a malformed message"));
    const auto entry = sent_.find(reply->id);
    if (entry == sent_.end()) continue;  // It expired here.
    Call& call = *entry->second;
    sent_.erase(entry);
    if (reply->field == call.method.pipeline_field) {
      Deliver(call, message, reply->outcome);
    } else if (v1::Error error; reply->field == v1::Reply::kErrorFieldNumber &&
                                error.ParseFromString(reply->outcome)) {
      Fail(call, ToStatus(error));
    } else {
      call.may_have_run = true;
      Fail(call, absl::InternalError("the daemon sent a reply of the wrong type"));
    }
  }
}

void Lane::Deliver(Call& call, const std::shared_ptr<const ReceivedBytes>& message,
                   std::string_view response) {
  call.message = message;
  call.response = response;
  finished_.push_back(&call);
}

void Lane::Fail(Call& call, const absl::Status& cause) {
  // No failure of a later attempt shows what became of an unanswered one. That may still be on its
  // way, or have landed before the daemon's flags, the schema or the stored keys changed.
  const bool in_doubt = call.may_have_run && call.effect != Effect::kRead;
  call.status = in_doubt ? OutcomeUnknown(cause) : cause;
  finished_.push_back(&call);
}

void Lane::FailUnsent(const absl::Status& cause) {
  for (Call* call : std::exchange(unsent_, {})) Fail(*call, cause);
}

std::vector<Call*> Lane::TakeSent() {
  auto calls = std::ranges::to<std::vector>(std::views::values(sent_));
  std::ranges::sort(calls, {}, &Call::id);
  sent_.clear();
  return calls;
}

void Lane::Settle() {
  const grpc::Status status = stream_->status;
  const bool unreachable = !stream_->started && !stream_->attempt.reuses_connection;
  stream_.reset();
  unsent_cancels_.clear();
  if (unsent_.empty() && sent_.empty()) return;

  const Ending ending = EndingOf(status);
  const bool may_return = MayReturn(ending);
  last_failure_ = connection_.Failure(status);

  std::vector<Call*> again;
  for (Call* call : TakeSent()) {
    call->may_have_run |= MayHaveRun(ending);
    if (may_return && call->effect != Effect::kWrite) {
      again.push_back(call);
      next_expiry_ = std::min(next_expiry_, call->deadline);
    } else {
      Fail(*call, last_failure_);
    }
  }
  unsent_.insert(unsent_.begin(), again.begin(), again.end());

  if (!may_return || (unreachable && !connection_.options().wait_for_daemon)) {
    return FailUnsent(last_failure_);
  }
  next_attempt_ = Clock::now() + backoff_.Next();
}

}  // namespace inkwell::client_internal
