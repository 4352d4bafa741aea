#include "server/logging.h"

#include <absl/log/globals.h>
#include <absl/log/initialize.h>
#include <absl/log/log_sink.h>
#include <absl/log/log_sink_registry.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "proto/support/text.h"

namespace inkwell::server {
namespace {

// gRPC and protobuf log through abseil.
class LibraryLog final : public absl::LogSink {
  void Send(const absl::LogEntry& entry) override {
    const bool severe = entry.log_severity() >= absl::LogSeverity::kError;
    spdlog::log(severe ? spdlog::level::warn : spdlog::level::debug, "{}",
                Printable(entry.text_message()));
  }
};

}  // namespace

void StartLogging(const std::string& level) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("inkwelld"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
  spdlog::set_level(spdlog::level::from_str(level));
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  static auto* const kSink = new LibraryLog;
  absl::AddLogSink(kSink);
}

}  // namespace inkwell::server
