#include "server/calls/handlers/pipeline_call.h"

#include "base/framing.h"

namespace inkwell::server {
namespace {

// What one stream may have in the engine.
constexpr size_t kMaxRunningItems = 4096;
constexpr size_t kMaxRunningBytes = 16 * storage::kMiB;

// After this long, other calls on the loop get a turn.
constexpr storage::Duration kTurn = std::chrono::milliseconds(1);
constexpr int kCallsBetweenClockReads = 8;

bool HasSeveralCalls(std::string_view message) { return TakeElement(message) && !message.empty(); }

}  // namespace

PipelineItem& PipelineCall::Running::Add(std::unique_ptr<PipelineItem> item) {
  bytes += item->bytes;
  writes += item->side() == storage::Engine::Side::kWrite ? 1 : 0;
  item->slot = items.size();
  return *items.emplace_back(std::move(item));
}

std::unique_ptr<PipelineItem> PipelineCall::Running::Remove(PipelineItem& item) {
  bytes -= item.bytes;
  writes -= item.side() == storage::Engine::Side::kWrite ? 1 : 0;
  items.back()->slot = item.slot;
  items.back().swap(items[item.slot]);
  std::unique_ptr<PipelineItem> removed = std::move(items.back());
  items.pop_back();
  return removed;
}

bool PipelineCall::Running::full() const {
  return items.size() >= kMaxRunningItems || bytes >= kMaxRunningBytes;
}

void PipelineCall::OnMessage(Received message) {
  if (state_ == State::kClosed) return;
  if (absl::Status room = KeepUnparsed(*message); !room.ok()) {
    EndMessage(std::move(room));
    return Advance();
  }
  state_ = State::kTakingCalls;
  message_ = std::move(message);
  untaken_ = message_->bytes();
  received_at_ = storage::Clock::now();
  // Clients tend to answer each message with one of their own, so small ones would never grow
  // again. The replies therefore wait for the messages that have arrived.
  if (!running_.items.empty() || HasSeveralCalls(untaken_))
    AdvanceLater(Loop::When::kAfterArrivals);
  Advance();
}

void PipelineCall::OnWritten(size_t bytes) {
  if (replies_.NoteSent(bytes) >= Operation::kUnsentBytesToPause) engine().ReconsiderReads();
  Advance();
}

void PipelineCall::OnItemFinished(PipelineItem& item, const absl::Status& status) {
  Reply(*running_.Remove(item), status);
  AdvanceLater(Loop::When::kAfterPosted);
}

void PipelineCall::AdvanceLater(Loop::When when) {
  if (will_advance(when)) return;
  advances_.set(static_cast<size_t>(when));
  loop().Defer(when, [this, when, hold = Hold(*this)] {
    advances_.reset(static_cast<size_t>(when));
    Advance();
  });
}

void PipelineCall::Advance() {
  if (cancelled() && state_ != State::kStartingAside) {
    unqueued_.reset();
    EndMessage(absl::OkStatus());
  }
  if (state_ == State::kAwaitingQueue) TryToQueue();
  if (state_ == State::kTakingCalls) TakeCalls();
  SubmitNewWrites();
  FlushIfDue(/*more_to_come=*/will_advance(Loop::When::kAfterArrivals));
  if (state_ == State::kAwaitingMessage) {
    if (input_ended() || loop().draining() || cancelled()) {
      state_ = State::kClosed;
    } else if (HasRoom()) {
      Read();
    }
  }
  if (state_ == State::kClosed && running_.items.empty()) {
    sessions_.AbandonAll();
    replies_.Flush();
    // Every call that was taken has its reply, so SHUTTING_DOWN says that no other has run.
    Finish(loop().draining() ? storage::ShuttingDown() : ending_);
  }
}

// A stream whose SQL session has the writer must go on reading, since what fills it may be waiting
// for that session's next request. It refuses the calls that it has no room for.
bool PipelineCall::HasRoom() const {
  const size_t unsent = replies_.unsent_bytes();
  return (!running_.full() || sessions_.has_writer()) && unsent < Operation::kUnsentBytesToPause &&
         (unsent <= kSmallMessage || loop().limits().HasRoom(PipelineReplies::kMessageSize));
}

std::optional<Call::Backlog> PipelineCall::backlog() const {
  if (unsent_messages() == 0) return std::nullopt;
  return Backlog{replies_.unsent_bytes() + unparsed_bytes(), running_.bytes};
}

void PipelineCall::TakeCalls() {
  const storage::QuickReader::Scope snapshot(loop().reader());
  const storage::TimePoint end_of_turn = storage::Clock::now() + kTurn;
  for (int taken = 1; state_ == State::kTakingCalls; ++taken) {
    if (!untaken_.empty() && !HasRoom()) return;
    const std::optional<std::string_view> call = TakeElement(untaken_);
    if (!call) {
      return EndMessage(untaken_.empty() ? absl::OkStatus()
                                         : storage::kInvalidRequest(
                                               "the message is not a well-formed PipelineRequest"));
    }
    TakeCall(*call);
    if (taken % kCallsBetweenClockReads != 0) continue;
    SubmitNewWrites();
    FlushIfDue(/*more_to_come=*/true);
    if (storage::Clock::now() > end_of_turn) return AdvanceLater(Loop::When::kAfterOthers);
  }
}

void PipelineCall::EndMessage(absl::Status status) {
  state_ = status.ok() ? State::kAwaitingMessage : State::kClosed;
  ending_ = std::move(status);
  untaken_ = {};
  message_.reset();
  ForgetUnparsed();
}

void PipelineCall::TakeCall(std::string_view bytes) {
  auto item = std::make_unique<PipelineItem>(*this, static_cast<Owner&>(*this));
  Context& context = item->handler_context();
  context.follows_pending_writes = running_.writes > 0;
  context.unsent_bytes = &replies_.unsent_bytes();
  if (bytes.size() <= kSmallMessage) {
    const Operation::Outcome outcome = item->Start(bytes, received_at_);
    return OnItemStarted(std::move(item), outcome);
  }
  state_ = State::kStartingAside;
  PipelineItem& large = *item;
  RunAside<Operation::Outcome>(
      bytes.size(), /*holds_others_up=*/sessions_.has_writer(),
      [this, &large, bytes](storage::QuickReader& reader) {
        large.handler_context().reader = &reader;
        return large.Start(bytes, received_at_);
      },
      [this, item = std::move(item)](const Operation::Outcome& outcome) mutable {
        state_ = State::kTakingCalls;
        {
          const storage::QuickReader::Scope snapshot(loop().reader());
          OnItemStarted(std::move(item), outcome);
        }
        Advance();
      });
}

void PipelineCall::OnItemStarted(std::unique_ptr<PipelineItem> item,
                                 const Operation::Outcome& outcome) {
  if (outcome) return Reply(*item, *outcome);
  if (item->is_cancel()) return CancelItem(item->id());
  if (running_.full() && !item->continues_session()) {
    return Reply(*item, storage::kQueueFull("this stream has too many calls in progress"));
  }
  if (item->is_sql()) return StartSql(std::move(item));
  unqueued_ = std::move(item);
  TryToQueue();
}

void PipelineCall::TryToQueue() {
  const storage::Engine::Side side = unqueued_->side();
  state_ = State::kTakingCalls;
  if (const absl::Status room = engine().CheckRoom(side, unqueued_->bytes); !room.ok()) {
    const absl::Status refusal =
        sessions_.has_writer() ? room : unqueued_->Check(storage::Clock::now());
    if (!refusal.ok()) return Reply(*std::exchange(unqueued_, nullptr), refusal);
    state_ = State::kAwaitingQueue;
    return AdvanceLater(Loop::When::kAfterPause);
  }
  storage::Job* const job = running_.Add(std::move(unqueued_)).HandOver();
  side == storage::Engine::Side::kRead ? engine().Submit(side, job) : new_writes_.push_back(job);
}

void PipelineCall::StartSql(std::unique_ptr<PipelineItem> item) {
  SubmitNewWrites();  // They were sent first.
  if (item->StartSql(sessions_)) return Reply(*item, absl::OkStatus());
  running_.Add(std::move(item));
}

void PipelineCall::CancelItem(uint64_t id) {
  for (const std::unique_ptr<PipelineItem>& item : running_.items) {
    if (item->id() == id) item->Cancel();
  }
}

void PipelineCall::SubmitNewWrites() {
  if (!new_writes_.empty()) engine().Write(new_writes_);
  new_writes_.clear();
}

void PipelineCall::Reply(PipelineItem& item, const absl::Status& status) {
  const v1::Reply& reply = item.Conclude(status);
  if (!cancelled()) replies_.Add(reply);
}

void PipelineCall::FlushIfDue(bool more_to_come) {
  if (unsent_messages() == 0 && (!more_to_come || replies_.worth_a_message())) replies_.Flush();
}

}  // namespace inkwell::server
