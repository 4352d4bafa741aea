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
  } else if (const auto sent = sent_.find(call.id); sent != sent_.end() && sent->second == &call) {
    kind_ == Kind::kUnary ? link_->Cancel() : unsent_cancels_.push_back(call.id);
    next_expiry_ = std::min(next_expiry_, call.deadline);
  }
}

void Lane::Advance(Clock::time_point now) {
  if (unsent_.empty() && unsent_cancels_.empty()) return;
  if (!link_ && now >= next_attempt_) Open(now);
  while (link_ && link_->writable() && !(unsent_.empty() && unsent_cancels_.empty())) Write(now);
}

Lane& Lane::OnEvent(QueueEvent event) {
  Link& link = static_cast<Link::Event*>(event.tag)->Handle(event.ok);
  auto& lane = static_cast<Lane&>(link.owner());
  if (link.reached_daemon()) lane.last_failure_ = absl::OkStatus();
  if (const std::optional<grpc::Status> ending = link.ending()) {
    const bool unreachable = !link.reached_daemon() && !link.reused_connection();
    lane.links_.Close(std::move(lane.link_));
    lane.Settle(*ending, unreachable);
  }
  return lane;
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
  if (kind_ == Kind::kUnary && link_ && unsent_.empty() && sent_.empty()) link_->Cancel();
}

void Lane::Abandon(const absl::Status& cause) {
  for (Call* call : TakeSent()) {
    call->may_have_run = true;
    Fail(*call, cause);
  }
  FailUnsent(cause);
  if (link_) link_->Cancel();
}

void Lane::Open(Clock::time_point now) {
  const Call& first = *unsent_.front();
  Link::Rpc rpc{kPipelinePath};
  if (kind_ == Kind::kUnary) {
    rpc = {first.method.path, /*unary=*/true, first.deadline,
           std::exchange(just_answered_, false) && first.deadline > now};
  }
  auto link = links_.Open(*this, rpc);
  if (!link) return Settle(link.error(), /*unreachable=*/true);
  link_ = *std::move(link);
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
  if (any) link_->Write(std::move(message));
}

void Lane::OnMessage(const std::shared_ptr<const void>& keeper, std::string_view bytes) {
  backoff_.Reset();
  if (kind_ == Kind::kUnary) {
    for (Call* call : TakeSent()) Deliver(*call, keeper, bytes);
    return;
  }
  for (std::string_view rest = bytes; !rest.empty();) {
    const std::optional<std::string_view> element = TakeElement(rest);
    if (!element && rest.empty()) return;
    const std::optional<Reply> reply = element.and_then(ParseReply);
    if (!reply) return Abandon(absl::InternalError("the daemon sent a malformed message"));
    const auto entry = sent_.find(reply->id);
    if (entry == sent_.end()) continue;  // It expired here.
    Call& call = *entry->second;
    sent_.erase(entry);
    if (reply->field == call.method.pipeline_field) {
      Deliver(call, keeper, reply->outcome);
    } else if (v1::Error error; reply->field == v1::Reply::kErrorFieldNumber &&
                                error.ParseFromString(reply->outcome)) {
      Fail(call, ToStatus(error));
    } else {
      call.may_have_run = true;
      Fail(call, absl::InternalError("the daemon sent a reply of the wrong type"));
    }
  }
}

void Lane::Deliver(Call& call, const std::shared_ptr<const void>& keeper,
                   std::string_view response) {
  call.message = keeper;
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

void Lane::Settle(const grpc::Status& status, bool unreachable) {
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
