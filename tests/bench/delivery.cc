#include "tests/bench/delivery.h"

#include <algorithm>
#include <semaphore>
#include <thread>

#include "tests/bench/inkwell_load.h"
#include "tests/support/daemon.h"
#include "tests/support/process_usage.h"

namespace inkwell::bench {
namespace {

// Ends the subscriptions of a run in which a delivery never comes.
constexpr absl::Duration kDeliveryPatience = absl::Seconds(30);

// One run. Each subscriber has a connection and a thread of its own.
class DeliveryRun {
 public:
  // `name` keeps its emission ids apart from those of other runs.
  DeliveryRun(const std::string& address, int subscribers, Seconds time, std::string name)
      : time_(time), name_(std::move(name)), awaited_(subscribers), subscribers_(subscribers) {
    v1::SubscribeRequest request;
    request.set_only_new(true);
    for (Subscriber& subscriber : subscribers_) {
      subscriber.stream =
          Client({.address = address})
              .Subscribe(request, {.timeout = absl::Seconds(time.count()) + kDeliveryPatience});
      subscriber.thread = std::jthread([this, &subscriber] { Listen(subscriber); });
    }
  }
  ~DeliveryRun() {
    for (Subscriber& subscriber : subscribers_) subscriber.stream->Cancel();
  }

  absl::StatusOr<Sample> Run(Client& writer) {
    ABSL_RETURN_IF_ERROR(AwaitSubscribers());
    v1::ExecuteRequest request = Request(Sql("INSERT INTO event DEFAULT VALUES"));
    *request.add_emit() = EnvelopeOf("", "event", std::string(100, 'p'));
    Schedule schedule({time_});
    std::vector<Clock::duration> delays;
    while (const auto number = schedule.Next(Clock::now())) {
      request.mutable_emit(0)->set_emission_id(EmissionId(*number));
      awaited_ = std::ssize(subscribers_);
      ABSL_RETURN_IF_ERROR(writer.Execute(request).status());
      const Clock::time_point replied = Clock::now();
      ABSL_RETURN_IF_ERROR(AwaitSubscribers());
      for (const Subscriber& subscriber : subscribers_) {
        delays.push_back(std::max(subscriber.received, replied) - replied);
      }
    }
    Sample sample = schedule.Summarise(std::move(delays));
    sample.rate = static_cast<double>(sample.operations) / time_.count();
    return sample;
  }

 private:
  struct Subscriber {
    Subscription stream;
    Clock::time_point received;
    absl::Status failure;
    std::jthread thread;
  };

  std::string EmissionId(int64_t number) const { return absl::StrCat(name_, "/", number); }

  void Listen(Subscriber& subscriber) {
    subscriber.failure = Receive(subscriber);
    failed_ = &subscriber;
    arrived_.release();
  }

  // Returns only when something has gone wrong, or the stream is cancelled.
  absl::Status Receive(Subscriber& subscriber) {
    v1::SubscribeResponse page;
    if (!subscriber.stream->Read(page)) return subscriber.stream->status();
    Arrive();
    int64_t number = 0;
    while (subscriber.stream->Read(page)) {
      const Clock::time_point now = Clock::now();
      for (const v1::OutboxEntry& entry : page.entries()) {
        if (entry.envelopes_size() != 1 ||
            entry.envelopes(0).emission_id() != EmissionId(number++)) {
          return absl::DataLossError("a subscriber got an envelope out of turn");
        }
        subscriber.received = now;
        Arrive();
      }
    }
    return subscriber.stream->status();
  }

  void Arrive() {
    if (--awaited_ == 0) arrived_.release();
  }

  absl::Status AwaitSubscribers() {
    arrived_.acquire();
    const Subscriber* failed = failed_;
    if (failed == nullptr) return absl::OkStatus();
    return absl::AbortedError(absl::StrCat("a subscription ended: ", failed->failure.ToString()));
  }

  const Seconds time_;
  const std::string name_;
  std::atomic<int64_t> awaited_;
  std::atomic<const Subscriber*> failed_ = nullptr;
  std::counting_semaphore<> arrived_{0};
  std::vector<Subscriber> subscribers_;
};

}  // namespace

absl::Status MeasureDelivery(const Plan& plan, Delivery& delivery) {
  test::Daemon daemon(plan.daemon);
  ABSL_RETURN_IF_ERROR(daemon.Start());
  InkwellDatabase inkwell({.address = daemon.address()});
  ABSL_RETURN_IF_ERROR(inkwell.CreateTable("event", "note TEXT"));
  const Seconds time(plan.seconds);
  for (int run = 0; run < plan.runs; ++run) {
    ABSL_ASSIGN_OR_RETURN(delivery.round_trip.samples.emplace_back(),
                          RunLoad(inkwell.client(), 1, {time}, {}));
    DeliveryRun deliveries(daemon.address(), delivery.subscribers, time, absl::StrCat("run-", run));
    ABSL_ASSIGN_OR_RETURN(delivery.delay.samples.emplace_back(), deliveries.Run(inkwell.client()));
  }
  delivery.peak_resident_bytes = test::PeakResidentBytes(daemon);
  return absl::OkStatus();
}

}  // namespace inkwell::bench
