#include "server/metrics.h"

#include <absl/synchronization/notification.h>
#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <spdlog/spdlog.h>

#include <array>
#include <atomic>

#include "base/text.h"
#include "server/calls/handlers/status.h"
#include "server/listeners/listeners.h"
#include "server/listeners/unix_socket.h"
#include "storage/outbox/consumers.h"

namespace inkwell::server {
namespace {

using Buckets = prometheus::Histogram::BucketBoundaries;

constexpr storage::Duration kLagPatience = std::chrono::seconds(1);

Buckets TimeBuckets() {
  return {0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10};
}

double InSeconds(storage::Duration time) { return std::chrono::duration<double>(time).count(); }

// The registry gives the same family each time that it is asked for a name.
auto& Counters(prometheus::Registry& registry, const char* name, const char* help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}
auto& Histograms(prometheus::Registry& registry, const char* name, const char* help) {
  return prometheus::BuildHistogram().Name(name).Help(help).Register(registry);
}

class RpcMetrics final : public CallObserver {
 public:
  RpcMetrics(prometheus::Registry& registry, std::string_view name)
      : name_(name),
        calls_(Counters(registry, "inkwell_calls_total", "Calls that have ended")
                   .Add({{"rpc", name_}})),
        latency_(Histograms(registry, "inkwell_call_seconds", "From a call's arrival to its end")
                     .Add({{"rpc", name_}}, TimeBuckets())),
        all_errors_(Counters(registry, "inkwell_errors_total", "Calls that have failed")) {}

  void OnCall(absl::StatusCode code, storage::Duration latency) override {
    calls_.Increment();
    latency_.Observe(InSeconds(latency));
    if (code != absl::StatusCode::kOk) Errors(code).Increment();
  }

 private:
  static constexpr size_t kCodes = static_cast<size_t>(absl::StatusCode::kUnauthenticated) + 1;

  // Made on first use, since most never occur. Threads that race are given the same counter.
  prometheus::Counter& Errors(absl::StatusCode code) {
    std::atomic<prometheus::Counter*>& counter = errors_[static_cast<size_t>(code)];
    if (counter == nullptr) {
      counter = &all_errors_.Add({{"rpc", name_}, {"code", absl::StatusCodeToString(code)}});
    }
    return *counter;
  }

  const std::string name_;
  prometheus::Counter& calls_;
  prometheus::Histogram& latency_;
  prometheus::Family<prometheus::Counter>& all_errors_;
  std::array<std::atomic<prometheus::Counter*>, kCodes> errors_{};
};

// The outbox's consumers, or none if the pool cannot read them in time.
v1::ListConsumersResponse AwaitConsumers(storage::Engine& engine) {
  struct Read final : storage::Job {
    absl::Status Run(storage::Connection& connection) override {
      return storage::ListConsumers(connection, {}, response);
    }
    void Finish(absl::Status status) override {
      if (!status.ok()) response.Clear();
      done.Notify();
    }
    v1::ListConsumersResponse response;
    absl::Notification done;
  } read;
  read.deadline.time = storage::Clock::now() + kLagPatience;
  engine.Submit(storage::Engine::Side::kRead, &read);
  read.done.WaitForNotification();
  return std::move(read.response);
}

// Read at each scrape, so that they cost nothing in between.
class EngineGauges final : public prometheus::Collectable {
 public:
  explicit EngineGauges(storage::Engine& engine) : engine_(engine) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    using enum storage::WalHolder;
    prometheus::Registry gauges;
    const auto set = [&](const char* name, const char* help, auto value,
                         const prometheus::Labels& labels = {}) {
      auto& family = prometheus::BuildGauge().Name(name).Help(help).Register(gauges);
      family.Add(labels).Set(static_cast<double>(value));
    };
    const storage::Statistics now = engine_.GetStatistics();
    set("inkwell_writer_halted", "1 once the daemon has stopped writing", engine_.halted());
    set("inkwell_file_bytes", "The size of the database file", now.file_bytes);
    set("inkwell_wal_bytes", "The size of the WAL", now.wal_bytes);
    for (const storage::WalHolder holder : {kLargeTransaction, kLongRead, kOtherProcess}) {
      set("inkwell_wal_held", "1 for what keeps the WAL past its limit", now.wal_holder == holder,
          {{"by", std::string(WalHolderName(holder))}});
    }
    set("inkwell_queued_writes", "Writes that wait", now.queued_writes);
    set("inkwell_queued_write_bytes", "The memory of writes that wait", now.queued_write_bytes);
    set("inkwell_queued_reads", "Reads that wait", now.queued_reads);
    set("inkwell_running_reads", "Readers in use", now.running_reads);
    set("inkwell_oldest_reader_seconds", "The age of the oldest running read",
        InSeconds(now.oldest_reader));
    set("inkwell_open_write_transactions", "Open interactive write transactions",
        now.open_write_transactions);
    set("inkwell_open_read_transactions", "Open read transactions and result streams",
        now.open_read_transactions);
    if (now.position) {
      set("inkwell_position", "The last of Litestream's transactions in the file", *now.position);
      set("inkwell_position_age_seconds", "How long ago that came", InSeconds(now.position_age));
    }
    if (now.backup_age) {
      set("inkwell_backup_age_seconds", "Since the last scheduled backup",
          InSeconds(*now.backup_age));
    }
    const v1::ListConsumersResponse outbox = AwaitConsumers(engine_);
    for (const v1::Consumer& consumer : outbox.consumers()) {
      set("inkwell_outbox_lag", "Outbox entries after a consumer's cursor", consumer.lag(),
          {{"consumer", std::string(consumer.name())}});
    }
    return gauges.Collect();
  }

 private:
  storage::Engine& engine_;
};

}  // namespace

Metrics::Metrics()
    : registry_(std::make_shared<prometheus::Registry>()),
      group_size_(Histograms(*registry_, "inkwell_group_size", "Requests that shared a commit")
                      .Add({}, Buckets{1, 2, 4, 8, 16, 32, 64, 128, 256, 1024, 4096})),
      commit_time_(Histograms(*registry_, "inkwell_commit_seconds", "A commit, with its sync")
                       .Add({}, TimeBuckets())) {}

Metrics::~Metrics() = default;

absl::StatusOr<std::unique_ptr<Metrics>> Metrics::Listen(const std::string& address) {
  const std::optional<HostPort> target = HostPort::Parse(address);
  if (!target) {
    return kCannotListen("--metrics-address \"", address, "\" is not of the form HOST:PORT");
  }
  std::unique_ptr<Metrics> metrics(new Metrics);
  metrics->host_ = target->host;
  try {
    metrics->exposer_ =
        std::make_unique<prometheus::Exposer>(absl::StrCat(target->host, ":", target->port));
  } catch (const std::exception&) {  // It does not tell the causes apart.
    return kCannotListen("cannot listen on --metrics-address ", address,
                         ": the port is in use or not permitted, or the host is not this machine");
  }
  return metrics;
}

CallObserver* Metrics::AddRpc(std::string_view name) {
  return rpcs_.emplace_back(std::make_unique<RpcMetrics>(*registry_, name)).get();
}

void Metrics::OnCommit(size_t group_size, storage::Duration time) {
  group_size_.Observe(static_cast<double>(group_size));
  commit_time_.Observe(InSeconds(time));
}

void Metrics::Publish(storage::Engine& engine) {
  gauges_ = std::make_shared<EngineGauges>(engine);
  exposer_->RegisterCollectable(registry_);
  exposer_->RegisterCollectable(gauges_);
  spdlog::info("metrics are at http://{}:{}/metrics", Printable(host_),
               exposer_->GetListeningPorts().front());
}

void Metrics::Close() { exposer_.reset(); }

}  // namespace inkwell::server
