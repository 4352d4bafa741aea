#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "server/calls/call_timer.h"
#include "storage/engine/engine.h"

namespace prometheus {
class Collectable;
class Exposer;
class Histogram;
class Registry;
}  // namespace prometheus

namespace inkwell::server {

// The Prometheus endpoint, and the counts behind it.
class Metrics {
 public:
  // Takes the address, which is HOST:PORT.
  static absl::StatusOr<std::unique_ptr<Metrics>> Listen(const std::string& address);
  ~Metrics();

  // The observer lasts as long as this. Not thread-safe.
  CallObserver* AddRpc(std::string_view name);

  // Thread-safe. See storage::WriterListeners::on_commit.
  void OnCommit(size_t group_size, storage::Duration time);

  // Answers scrapes from now on. Call Close before `engine` goes.
  void Publish(storage::Engine& engine);
  // Waits for running scrapes, and gives up the address. The observers stay usable.
  void Close();

 private:
  Metrics();

  const std::shared_ptr<prometheus::Registry> registry_;
  prometheus::Histogram& group_size_;
  prometheus::Histogram& commit_time_;
  std::vector<std::unique_ptr<CallObserver>> rpcs_;
  std::shared_ptr<prometheus::Collectable> gauges_;
  std::string host_;
  std::unique_ptr<prometheus::Exposer> exposer_;
};

}  // namespace inkwell::server
