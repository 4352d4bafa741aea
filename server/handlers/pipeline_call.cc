#include "server/handlers/pipeline_call.h"

#include "inkwell/v1/pipeline.pb.h"
#include "proto/support/framing.h"

namespace inkwell::server {
namespace {

// What one stream may have in the engine.
constexpr size_t kMaxRunningItems = 4096;
constexpr size_t kMaxRunningBytes = 16 * storage::kMiB;

constexpr size_t kReplyMessageSize = 1 * storage::kMiB;

// These leave without waiting for more, so that the client has work while the rest are made.
constexpr int kRepliesWorthAMessage = 32;

// After this long, other calls on the loop get a turn.
constexpr storage::Duration kTurn = std::chrono::milliseconds(1);
constexpr int kCallsBetweenClockReads = 8;

constexpr auto kQueueRetryInterval = std::chrono::milliseconds(2);

// The id of a call that cannot be parsed as a whole. It builds nothing, as the call may be huge.
uint64_t SalvageId(std::string_view call) {
  constexpr uint8_t kIdTag = wire::Tag(v1::Call::kIdFieldNumber, wire::kVarint);
  wire::Field id;
  return wire::TakeNext(call, kIdTag, id) ? id.varint : 0;
}

bool HasSeveralCalls(std::string_view message) { return TakeElement(message) && !message.empty(); }

}  // namespace

class PipelineCall::Item final : public Operation {
 public:
  explicit Item(PipelineCall& stream) : Operation(stream.loop()), stream_(stream) {}

  uint64_t id = 0;
  v1::Reply* reply = google::protobuf::Arena::Create<v1::Reply>(&arena());
  CallTimer timer;

 private:
  void OnFinished(const absl::Status& status) override {
    stream_.OnItemFinished(std::unique_ptr<Item>(this), status);
  }

  PipelineCall& stream_;
};

PipelineCall::PipelineCall(const Endpoint& endpoint) : StreamCall(endpoint) {
  const auto& requests = *v1::Call::descriptor()->FindOneofByName("request");
  for (int i = 0; i < requests.field_count(); ++i) {
    const auto* field = requests.field(i);
    kinds_.resize(std::max<size_t>(kinds_.size(), field->number() + 1));
    kinds_[field->number()] = {endpoint.services.FindUnary(field->message_type()), field,
                               v1::Reply::descriptor()->FindFieldByName(field->name())};
  }
}

PipelineCall::~PipelineCall() = default;

void PipelineCall::OnMessage(ReceivedBytes message) {
  bad_message_ = message_charge_.TrySet(message.view().size());
  if (bad_message_.ok()) message_ = std::move(message);
  untaken_ = message_.view();
  received_at_ = storage::Clock::now();
  loop().pipeline_senders().Note(this, received_at_);
  if (running_items_ > 0 || HasSeveralCalls(untaken_)) HoldRepliesForArrivedMessages();
  Advance();
}

// Clients tend to answer each message with one of their own, so small ones would never grow again.
void PipelineCall::HoldRepliesForArrivedMessages() {
  if (std::exchange(holding_replies_, true)) return;
  Hold();
  loop().Gather([this] {
    holding_replies_ = false;
    Advance();
    Release();
  });
}

void PipelineCall::OnWritten(size_t bytes) {
  if (unsent_bytes_.fetch_sub(bytes) >= Operation::kUnsentBytesToPause) engine().ReconsiderReads();
  Advance();
}

void PipelineCall::OnItemFinished(std::unique_ptr<Item> item, const absl::Status& status) {
  --running_items_;
  running_bytes_ -= item->bytes;
  running_writes_ -= item->side() == storage::Engine::Side::kWrite ? 1 : 0;
  AddReply(*item, status);
  if (!std::exchange(advance_pending_, true)) {
    Hold();
    loop().AfterPosted([this] { AdvanceAfterOthers(); });
  }
  Release();
}

void PipelineCall::AdvanceAfterOthers() {
  advance_pending_ = false;
  Advance();
  Release();
}

void PipelineCall::Advance() {
  if (cancelled()) {
    untaken_ = {};
    waiting_.reset();
  }
  TakeCalls();
  FlushIfDue(/*more_to_come=*/holding_replies_);
  replies_charge_.Set(replies_.size());
  if (!untaken_.empty() || waiting_ || starting_aside_) return;
  message_ = {};
  message_charge_.Set(0);
  if (!input_ended() && !loop().draining() && bad_message_.ok() && !cancelled()) {
    if (HasRoom()) Read();
  } else if (running_items_ == 0) {
    Flush();
    // Every call that was taken has its reply, so SHUTTING_DOWN says that no other has run.
    Finish(loop().draining() ? storage::ShuttingDown() : bad_message_);
  }
}

bool PipelineCall::HasRoom() const {
  const size_t unsent = unsent_bytes_;
  return running_items_ < kMaxRunningItems && running_bytes_ < kMaxRunningBytes &&
         unsent < Operation::kUnsentBytesToPause &&
         (unsent <= kSmallMessage || loop().limits().HasRoom(kReplyMessageSize));
}

std::optional<Call::Backlog> PipelineCall::backlog() const {
  if (unsent_messages() == 0) return std::nullopt;
  return Backlog{unsent_bytes_ + message_charge_.bytes(), running_bytes_};
}

void PipelineCall::TakeCalls() {
  if (waiting_) QueueWaitingItem();
  if (untaken_.empty() && new_writes_.empty()) return;
  const storage::TimePoint end_of_turn = storage::Clock::now() + kTurn;
  for (int taken = 1; !untaken_.empty() && !waiting_ && !starting_aside_ && HasRoom(); ++taken) {
    const std::optional<std::string_view> call = TakeElement(untaken_);
    if (!call) {
      if (untaken_.empty()) break;  // It ended with unknown fields.
      bad_message_ = storage::kInvalidRequest("the message is not a well-formed PipelineRequest");
      untaken_ = {};
      break;
    }
    TakeCall(*call);
    if (taken % kCallsBetweenClockReads != 0) continue;
    SubmitNewWrites();
    FlushIfDue(/*more_to_come=*/true);
    if (storage::Clock::now() > end_of_turn) {
      if (!std::exchange(advance_pending_, true)) {
        Hold();
        loop().Post([this] { AdvanceAfterOthers(); });
      }
      break;
    }
  }
  loop().reader().Release();
  SubmitNewWrites();
}

void PipelineCall::SubmitNewWrites() {
  if (!new_writes_.empty()) engine().Write(new_writes_);
  new_writes_.clear();
}

void PipelineCall::TakeCall(std::string_view bytes) {
  auto item = std::make_unique<Item>(*this);
  Context& context = item->handler_context();
  context.role = role();
  context.follows_pending_writes = running_writes_ > 0;
  context.unsent_bytes = &unsent_bytes_;
  if (bytes.size() <= kSmallMessage) {
    const Operation::Outcome outcome = StartItem(*item, bytes);
    return OnItemStarted(std::move(item), outcome);
  }
  starting_aside_ = true;
  Item& large = *item;
  RunAside<Operation::Outcome>(
      [this, &large, bytes](storage::QuickReader& reader) {
        large.handler_context().reader = &reader;
        return StartItem(large, bytes);
      },
      [this, item = std::move(item)](const Operation::Outcome& outcome) mutable {
        starting_aside_ = false;
        OnItemStarted(std::move(item), outcome);
        Advance();
      });
}

void PipelineCall::OnItemStarted(std::unique_ptr<Item> item, const Operation::Outcome& outcome) {
  if (outcome) return AddReply(*item, *outcome);
  waiting_ = std::move(item);
  QueueWaitingItem();
}

Operation::Outcome PipelineCall::StartItem(Item& item, std::string_view bytes) const {
  const storage::Settings& settings = engine().settings();
  auto& call = *google::protobuf::Arena::Create<v1::Call>(&item.arena());
  if (absl::Status parsed = item.Parse(bytes, call); !parsed.ok()) {
    item.id = SalvageId(bytes);
    return parsed;
  }
  item.id = call.id();
  const Kind& kind = kinds_[call.request_case()];
  if (kind.request == nullptr) {
    return storage::kInvalidRequest("the call has no request that this daemon knows");
  }
  item.timer.Start(kind.route->observer, received_at_);
  item.deadline = {
      received_at_ + (call.timeout_ms() == 0 ? settings.default_deadline
                                             : std::chrono::milliseconds(call.timeout_ms())),
      cancellation()};
  return item.Start(kind.route->method, v1::Call::GetReflection()->GetMessage(call, kind.request),
                    *v1::Reply::GetReflection()->MutableMessage(item.reply, kind.response));
}

void PipelineCall::QueueWaitingItem() {
  const storage::Engine::Side side = waiting_->side();
  if (!engine().CheckRoom(side, waiting_->bytes).ok()) {
    if (auto late = waiting_->deadline.Check(storage::Clock::now()); !late.ok()) {
      AddReply(*std::exchange(waiting_, nullptr), late);
    } else if (!retry_.armed()) {
      retry_alarm_.Set(loop().queue(), std::chrono::system_clock::now() + kQueueRetryInterval,
                       retry_.Arm());
    }
    return;
  }
  Hold();
  ++running_items_;
  running_bytes_ += waiting_->bytes;
  if (side == storage::Engine::Side::kRead) return engine().Submit(side, waiting_.release());
  ++running_writes_;
  new_writes_.push_back(waiting_.release());
}

void PipelineCall::AddReply(Item& item, const absl::Status& status) {
  item.timer.Stop(status.code());
  if (cancelled()) return;
  if (!status.ok()) {
    item.reply = google::protobuf::Arena::Create<v1::Reply>(&item.arena());
    *item.reply->mutable_error() = ToError(status);
  }
  item.reply->set_id(item.id);
  const size_t before = replies_.size();
  AppendElement(*item.reply, replies_);
  ++reply_count_;
  unsent_bytes_.store(unsent_bytes_.load(std::memory_order_relaxed) + replies_.size() - before,
                      std::memory_order_relaxed);
  if (replies_.size() < kReplyMessageSize) return;
  // A large reply travels alone, so that it fits a default client's limit.
  std::string last = replies_.substr(before);
  replies_.resize(before);
  Flush();
  replies_ = std::move(last);
  if (replies_.size() >= kReplyMessageSize) Flush();
}

void PipelineCall::FlushIfDue(bool more_to_come) {
  if (unsent_messages() == 0 && (!more_to_come || reply_count_ >= kRepliesWorthAMessage)) Flush();
}

void PipelineCall::Flush() {
  reply_count_ = 0;
  if (!replies_.empty()) Write(std::exchange(replies_, {}));
}

}  // namespace inkwell::server
