#include "server/http/local_call.h"

#include <boost/asio/any_completion_handler.hpp>
#include <boost/asio/append.hpp>
#include <boost/asio/deferred.hpp>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/post.hpp>

#include "server/calls/call.h"
#include "server/calls/whole_message.h"

namespace inkwell::server::http {

// What the two ends share. It is for the call's loop alone.
class LocalCall::Line {
 public:
  using Answer = absl::StatusOr<std::string>;
  using Waiter = asio::any_completion_handler<void(Answer)>;

  Line(HttpLoop& loop, const Route& route, const Credentials& credentials)
      : loop_(loop),
        is_stream_(route.descriptor->client_streaming()),
        authorization_(credentials.authorization),
        program_(credentials.program),
        address_(credentials.network_address) {}

  HttpLoop& loop() const { return loop_; }
  Credentials credentials() const { return {authorization_, program_, address_}; }

  void Start(Call::Hold call) {
    call_ = std::move(call);
    (*call_)->Start();
  }

  void Send(std::string message, Waiter waiter) {
    waiter_ = std::move(waiter);
    if (!call_) return Give(ending_);
    ReportSent();
    unread_ = std::move(message);
    DeliverIfAsked();
  }

  void Read() {
    reading_ = true;
    DeliverIfAsked();
  }

  void Write(std::string message, bool last) {
    if (call_) writer_.emplace(**call_);
    if (message.size() <= kSmallMessage) ReportSent();
    Give(std::move(message));
    if (last) End(storage::kInternal("the call has ended"), /*answered=*/true);
  }

  void End(const absl::Status& status, bool answered) {
    if (!call_) return;
    ReportSent();
    ending_ = status;
    Give(answered ? status : kOutcomeUnknown("it was stopped: ", ToError(status).message()));
    asio::post(loop_.context(), [answered, call = *std::exchange(call_, std::nullopt)] {
      if (!answered) call->OnCallerGone();
    });
  }

  // A stream that waits for its next message ends most cheaply at the end of its input.
  void Leave() {
    if (call_ && !waiter_ && std::exchange(reading_, false)) (*call_)->OnRead(nullptr);
    End(kCancelled("the caller has gone"), /*answered=*/false);
  }

 private:
  // Statements that arrive together share a snapshot. A unary call sees to that by itself.
  void DeliverIfAsked() {
    if (!call_ || !reading_ || !unread_) return;
    reading_ = false;
    Loop::Task deliver = [call = Call::Hold(**call_), message = *std::move(unread_)]() mutable {
      call->OnRead(std::make_unique<WholeMessage>(std::move(message)));
    };
    unread_.reset();
    if (is_stream_ && std::exchange(is_first_, false)) {
      return loop_.Defer(Loop::When::kAfterArrivals, std::move(deliver));
    }
    asio::post(loop_.context(), std::move(deliver));
  }

  // A large message counts against the call's memory until then, so it waits until it has been
  // used.
  void ReportSent() {
    if (!writer_) return;
    asio::post(loop_.context(), [call = *std::exchange(writer_, std::nullopt)] { call->OnSent(); });
  }

  void Give(Answer answer) {
    if (waiter_) asio::post(loop_.context(), asio::append(std::move(waiter_), std::move(answer)));
  }

  HttpLoop& loop_;
  const bool is_stream_;
  const std::optional<std::string> authorization_;
  const std::string program_;
  const std::string address_;

  std::optional<Call::Hold> call_;    // Until it has ended.
  std::optional<Call::Hold> writer_;  // While it waits for OnSent.
  absl::Status ending_;
  bool is_first_ = true;
  bool reading_ = false;
  std::optional<std::string> unread_;
  Waiter waiter_;
};

class LocalCall::LocalPort final : public Port {
 public:
  explicit LocalPort(std::shared_ptr<Line> line) : line_(std::move(line)) {}

  Credentials credentials() const override { return line_->credentials(); }
  storage::TimePoint deadline() const override { return storage::TimePoint::max(); }
  void Read() override { line_->Read(); }
  void Write(std::string message, bool last) override { line_->Write(std::move(message), last); }
  void Finish(const absl::Status& status) override {
    line_->End(status.ok() ? kCancelled("the call has ended") : status, /*answered=*/true);
  }
  void Cancel() override {
    line_->End(kCancelled("the token no longer has the role that the stream began with"),
               /*answered=*/false);
  }

 private:
  const std::shared_ptr<Line> line_;
};

LocalCall::LocalCall(HttpLoop& loop, const Route& route, const Credentials& credentials)
    : line_(std::make_shared<Line>(loop, route, credentials)) {
  line_->Start(Call::Accept({loop, route, std::make_unique<LocalPort>(line_)}));
}

LocalCall::~LocalCall() { Cancel(); }

Async<absl::StatusOr<std::string>> LocalCall::Exchange(std::string message) {
  co_return co_await asio::async_initiate<const asio::deferred_t&, void(Line::Answer)>(
      [](Line::Waiter waiter, const std::shared_ptr<Line>& line, std::string sent) {
        asio::dispatch(line->loop().context(),
                       [line, sent = std::move(sent), waiter = std::move(waiter)]() mutable {
                         line->Send(std::move(sent), std::move(waiter));
                       });
      },
      asio::deferred, line_, std::move(message));
}

void LocalCall::Cancel() {
  asio::post(line_->loop().context(), [line = line_] { line->Leave(); });
}

}  // namespace inkwell::server::http
