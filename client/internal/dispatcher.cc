#include "client/internal/dispatcher.h"

#include <algorithm>
#include <ranges>

#include "base/busy_poll.h"
#include "inkwell/v1/pipeline.pb.h"

namespace inkwell::client_internal {
namespace {

// The precision of local deadlines and of backoff, which spares each call a timer.
constexpr std::chrono::milliseconds kTick{10};

// No daemon restarts faster than this, so a stream that was polled since is taken to be alive.
constexpr std::chrono::milliseconds kFreshFor{2};

// An idle client still answers the pings with which a daemon that is stopping says goodbye.
constexpr absl::Duration kIdlePoll = absl::Milliseconds(100);

constexpr std::chrono::milliseconds kBriefWait{50};

constexpr std::chrono::microseconds kLoneCallPoll{80};

constexpr size_t kArenaBytes = 64 << 10;

absl::Status Closed() { return kCancelled("the client was destroyed"); }

}  // namespace

Dispatcher::Dispatcher(std::shared_ptr<Connection> connection)
    : connection_(std::move(connection)),
      links_(*connection_),
      pipeline_(Lane::Kind::kPipeline, *connection_, links_, finished_),
      sessions_(Lane::Kind::kPipeline, *connection_, links_, finished_),
      background_([this] { RunBackground(); }) {}

void Dispatcher::Close() {
  {
    const absl::MutexLock lock(mutex_);
    closing_ = true;
    pipeline_.Abandon(Closed());
    sessions_.Abandon(Closed());
    for (Lane* lane : std::views::keys(unary_)) lane->Abandon(Closed());
    Announce();
    wake_background_.Signal();
  }
  background_.join();
}

void Dispatcher::Prepare(Call& call, Method method, const google::protobuf::MessageLite& request,
                         Effect effect, CallOptions options) const {
  call.method = method;
  call.effect = effect;
  call.deadline = DeadlineAfter(options.timeout.value_or(connection_->options().timeout));
  const size_t size = request.ByteSizeLong();
  call.status = CheckRequestSize(size);
  if (!call.status.ok()) return;
  call.request.resize_and_overwrite(size, [&](char* data, size_t) {
    (void)request.SerializeWithCachedSizesToArray(reinterpret_cast<uint8_t*>(data));
    return size;
  });
}

absl::Status Dispatcher::ParseResponse(const Call& call, google::protobuf::MessageLite& response) {
  if (!call.status.ok() || response.ParseFromString(call.response)) return call.status;
  const absl::Status malformed = absl::InternalError("the daemon sent a malformed response");
  return call.effect == Effect::kRead ? malformed : OutcomeUnknown(malformed);
}

void Dispatcher::Cancel(Canceller& canceller) {
  const absl::MutexLock lock(mutex_);
  canceller.cancelled = true;
  if (canceller.call == nullptr) return;
  sessions_.Cancel(*canceller.call);
  Flush();
}

void Dispatcher::Run(Ticket& call, Canceller* canceller) {
  const absl::MutexLock lock(mutex_);
  if (canceller != nullptr) {
    canceller->call = &call;
    if (canceller->cancelled) call.status = CancelledByCaller();
  }
  Enqueue(call);
  Flush();
  while (!call.done) Attend(call, absl::InfiniteDuration());
  if (canceller != nullptr) canceller->call = nullptr;
  WakePoller();
}

void Dispatcher::Attend(Ticket& call, absl::Duration limit) {
  if (!polling_) return Poll();
  const auto place = followers_.insert(followers_.end(), &call);
  call.wake.WaitWithTimeout(&mutex_, limit);
  followers_.erase(place);
}

void Dispatcher::Begin(Ticket& ticket) {
  const absl::MutexLock lock(mutex_);
  if (ticket.on_done) ++unanswered_async_;
  Enqueue(ticket);
  if (!ticket.on_done) Flush();
}

void Dispatcher::SendBegun() {
  const absl::MutexLock lock(mutex_);
  Flush();
  // A lone call's answer may come sooner than the background thread could wake and pass it on.
  if (unanswered_async_ == 1 && !polling_) {
    BusyPoll(std::min(connection_->options().busy_poll, kLoneCallPoll),
             [this]() ABSL_NO_THREAD_SAFETY_ANALYSIS {
               TakeEvents();
               return !finished_.empty();
             });
    Flush();
  }
  WakePoller();
}

bool Dispatcher::WaitBriefly(Ticket& ticket) {
  const absl::MutexLock lock(mutex_);
  if (ticket.done) return true;
  const Clock::time_point end = Clock::now() + kBriefWait;
  do {
    Attend(ticket, absl::FromChrono(kBriefWait));
  } while (!ticket.done && Clock::now() < end);
  WakePoller();
  return ticket.done;
}

void Dispatcher::Stop(Ticket& ticket) {
  const absl::MutexLock lock(mutex_);
  if (ticket.done) return;
  ticket.deadline = std::min(ticket.deadline, Clock::now());
  pipeline_.Cancel(ticket);
  sessions_.Cancel(ticket);
  for (Lane* lane : std::views::keys(unary_)) lane->Cancel(ticket);
  Flush();
  WakePoller();
}

void Dispatcher::Submit(std::unique_ptr<AsyncCall> call) {
  const absl::MutexLock lock(mutex_);
  ++unanswered_async_;
  Enqueue(*call.release());  // Announce() takes it back.
  // Calls from callbacks leave together, when the last callback of the batch has returned.
  if (std::this_thread::get_id() == background_id_) return;
  Flush();
  WakePoller();
}

void Dispatcher::RunBackground() {
  std::vector<char> first_block(kArenaBytes);
  google::protobuf::Arena arena(first_block.data(), first_block.size());
  std::vector<std::unique_ptr<AsyncCall>> batch;

  const absl::MutexLock lock(mutex_);
  background_id_ = std::this_thread::get_id();
  while (true) {
    const bool streams_to_end =
        closing_ && (!pipeline_.idle() || !sessions_.idle() || !unary_.empty());
    if (!answered_async_.empty()) {
      batch.swap(answered_async_);
      WakePoller();
      mutex_.unlock();
      for (std::unique_ptr<AsyncCall>& call : batch) {
        call->Complete(arena);
        call.reset();
        arena.Reset();
      }
      batch.clear();
      mutex_.lock();
      Flush();
    } else if (!polling_ && (unanswered_async_ > 0 || streams_to_end)) {
      Poll();
    } else if (closing_) {
      return;
    } else {
      WakePoller();
      if (wake_background_.WaitWithTimeout(&mutex_, kIdlePoll)) Flush();
    }
  }
}

void Dispatcher::Enqueue(Call& call) {
  if (closing_) call.status = Closed();
  if (!call.status.ok()) {
    finished_.push_back(&call);
  } else if (call.method.pipeline_field == v1::Call::kSqlFieldNumber) {
    sessions_.Add(call);
  } else if (call.method.pipeline_field != 0 && connection_->options().use_pipeline) {
    pipeline_.Add(call);
  } else {
    CatchUp();
    const Clock::time_point now = Clock::now();
    auto lane = std::make_unique<Lane>(Lane::Kind::kUnary, *connection_, links_, finished_);
    if (now - last_answer_ < kFreshFor) lane->NoteConnectionJustAnswered();
    lane->Add(call);
    Lane& added = *lane;
    unary_.emplace(&added, std::move(lane));
    Tend(added, now);
  }
}

void Dispatcher::Flush() {
  CatchUp();
  const Clock::time_point now = Clock::now();
  pipeline_.Advance(now);
  sessions_.Advance(now);
  Announce();
}

void Dispatcher::Poll() {
  polling_ = true;
  mutex_.unlock();
  const auto event = links_.AwaitEvent(kTick);
  mutex_.lock();
  polling_ = false;

  const Clock::time_point now = last_poll_ = Clock::now();
  if (event) Handle(*event);
  if (now >= next_tick_) {
    next_tick_ = now + kTick;
    pipeline_.Expire(now);
    sessions_.Expire(now);
    for (Lane* lane : std::ranges::to<std::vector>(std::views::keys(unary_))) {
      lane->Expire(now);
      Tend(*lane, now);
    }
  }
  pipeline_.Advance(now);
  sessions_.Advance(now);
  Announce();
}

void Dispatcher::CatchUp() {
  if (!polling_ && Clock::now() - last_poll_ >= kFreshFor) TakeEvents();
}

void Dispatcher::TakeEvents() {
  links_.TakeEvents([this](QueueEvent event) ABSL_NO_THREAD_SAFETY_ANALYSIS { Handle(event); });
  last_poll_ = Clock::now();
}

void Dispatcher::Handle(QueueEvent event) {
  Lane& lane = Lane::OnEvent(event);
  if (&lane != &pipeline_ && &lane != &sessions_) Tend(lane, Clock::now());
}

void Dispatcher::Tend(Lane& lane, Clock::time_point now) {
  lane.Advance(now);
  if (lane.idle()) unary_.erase(&lane);
}

void Dispatcher::Announce() {
  for (Call* call : finished_) {
    if (call->status.ok()) last_answer_ = last_poll_;
    if (call->blocking) {
      auto* waiting = static_cast<Ticket*>(call);
      waiting->done = true;
      waiting->wake.Signal();
      if (!waiting->on_done) continue;
      --unanswered_async_;
      waiting->on_done();
    } else {
      --unanswered_async_;
      answered_async_.emplace_back(static_cast<AsyncCall*>(call));
    }
  }
  finished_.clear();
  if (!answered_async_.empty()) wake_background_.Signal();
}

void Dispatcher::WakePoller() {
  if (polling_) return;
  const auto follower = std::ranges::find_if(followers_, [](Ticket* call) { return !call->done; });
  if (follower != followers_.end()) {
    (*follower)->wake.Signal();
  } else if (unanswered_async_ > 0) {
    wake_background_.Signal();
  }
}

}  // namespace inkwell::client_internal
