#include "server/logging.h"

#include <absl/log/globals.h>
#include <absl/log/initialize.h>
#include <absl/log/log_sink.h>
#include <absl/log/log_sink_registry.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

#include "base/text.h"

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

// The message as a JSON string, whatever it holds.
class JsonMessage final : public spdlog::custom_flag_formatter {
  void format(const spdlog::details::log_msg& entry, const std::tm& /*time*/,
              spdlog::memory_buf_t& line) override {
    const std::string quoted =
        nlohmann::json(std::string(entry.payload.data(), entry.payload.size()))
            .dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace);
    line.append(quoted.data(), quoted.data() + quoted.size());
  }
  std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<JsonMessage>();
  }
};

}  // namespace

void StartLogging(const std::string& level, const std::string& format) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("inkwelld"));
  const std::string time = "%Y-%m-%dT%H:%M:%S.%eZ";
  auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
  formatter->add_flag<JsonMessage>('*').set_pattern(
      format == "json" ? R"({"time":")" + time + R"(","level":"%l","message":%*})"
                       : time + " %l %v");
  spdlog::set_formatter(std::move(formatter));
  spdlog::set_level(spdlog::level::from_str(level));
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  static auto* const kSink = new LibraryLog;
  absl::AddLogSink(kSink);
}

}  // namespace inkwell::server
