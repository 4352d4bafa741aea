#include "server/flags.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>

#include <CLI/CLI.hpp>

#include "proto/support/version.h"

namespace inkwell::server {
namespace {

using storage::Duration;
using storage::kKiB;
using storage::kMiB;

std::string Show(Duration duration) { return absl::FormatDuration(absl::FromChrono(duration)); }

// `Target` is a Duration or an optional one.
template <typename Target>
CLI::Option* AddDuration(CLI::App& app, const std::string& name, Target& target,
                         const std::string& help, Duration least = std::chrono::milliseconds(1),
                         Duration most = std::chrono::days(3650)) {
  const auto parse = [=, &target](const std::string& text) {
    absl::Duration parsed;
    if (!absl::ParseDuration(text, &parsed) || parsed < absl::FromChrono(least) ||
        parsed > absl::FromChrono(most)) {
      throw CLI::ValidationError(name, absl::StrCat("\"", text, "\" is not a duration from ",
                                                    Show(least), " to ", Show(most)));
    }
    target = absl::ToChronoNanoseconds(parsed);
  };
  const std::optional<Duration> usual = target;
  return app.add_option_function<std::string>(name, parse, help)
      ->type_name("DURATION")
      ->default_str(usual ? Show(*usual) : "");
}

void AddSize(CLI::App& app, const std::string& name, size_t& target, const std::string& help,
             size_t most) {
  app.add_option(name, target, help)
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
      ->check(CLI::Range(kKiB, most).description(""))
      ->type_name("SIZE")
      ->default_str(absl::StrCat(target / kMiB, "MiB"));
}

void AddSettings(CLI::App& app, storage::Settings& settings) {
  const auto set_durability = [&](const std::string& name) {
    settings.durability =
        name == "full" ? storage::Durability::kFull : storage::Durability::kNormal;
  };
  app.add_option_function<std::string>("--durability", set_durability,
                                       "normal may lose the last commits if the power fails")
      ->transform(CLI::IsMember({"full", "normal"}, CLI::ignore_case))
      ->default_str("full");
  app.add_option("--readers", settings.readers, "Short reads that run at once")
      ->check(CLI::Range(1, 1024));
  app.add_option("--max-snapshots", settings.max_snapshots,
                 "Read transactions, result streams and slow reads that run at once")
      ->check(CLI::Range(1, 4096));

  AddDuration(app, "--default-deadline", settings.default_deadline,
              "Deadline of a call that has none");
  AddDuration(app, "--busy-timeout", settings.busy_timeout,
              "Longest wait for another process's write lock; unset, the caller's deadline",
              std::chrono::seconds(1), std::chrono::seconds(300));
  AddDuration(app, "--write-idle-timeout", settings.write_idle_timeout,
              "Longest pause in a write transaction");
  AddDuration(app, "--write-contended-timeout", settings.write_contended_timeout,
              "Longest write transaction while others wait to write");
  AddDuration(app, "--write-total-timeout", settings.write_total_timeout,
              "Longest write transaction");
  AddDuration(app, "--read-idle-timeout", settings.read_idle_timeout,
              "Longest pause in a read transaction or a result stream");
  AddDuration(app, "--idempotency-key-lifetime", settings.idempotency_key_lifetime,
              "How long an idempotency key is kept");

  constexpr size_t kOneMessage = 512 * kMiB;
  constexpr size_t kAnySize = kMiB * kMiB;
  AddSize(app, "--max-request-size", settings.max_request_size, "Largest request", kOneMessage);
  AddSize(app, "--max-value-size", settings.max_value_size, "Largest value or row", kOneMessage);
  AddSize(app, "--max-sql-size", settings.max_sql_size, "Longest SQL text", kOneMessage);
  AddSize(app, "--max-response-size", settings.max_response_size, "Largest Execute response",
          kOneMessage);
  AddSize(app, "--max-queue-size", settings.max_queue_size,
          "Memory for waiting writes, and as much for waiting reads", kAnySize);
  AddSize(app, "--max-wal-size", settings.max_wal_size, "Bound on the write-ahead log", kAnySize);
  AddSize(app, "--max-sql-memory", settings.max_sql_memory,
          "Memory for the large values of all running statements", kAnySize);
}

}  // namespace

std::expected<Flags, int> ParseFlags(int argc, char** argv) {
  Flags flags;
  CLI::App app("Serves one SQLite file over gRPC.", "inkwelld");
  app.option_defaults()->always_capture_default();
  app.add_option("--database", flags.database, "The SQLite file; created if absent")
      ->type_name("PATH")
      ->required();
  app.add_option("--listen", flags.listen, "Where to listen: unix:PATH, comma-separated")
      ->type_name("ADDRESS")
      ->delimiter(',')
      ->default_str("")
      ->required();
  app.add_option("--log-level", flags.log_level, "The least severe messages to log")
      ->transform(CLI::IsMember({"debug", "info", "warn", "error"}, CLI::ignore_case));
  AddSettings(app, flags.settings);
  for (CLI::Option* option : app.get_options()) {
    if (option == app.get_help_ptr()) continue;
    option->envname(absl::AsciiStrToUpper(
        absl::StrCat("INKWELL_", absl::StrReplaceAll(option->get_single_name(), {{"-", "_"}}))));
  }
  app.set_version_flag("--version", absl::StrCat("inkwelld ", kVersion));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return std::unexpected(app.exit(error) == 0 ? 0 : 2);
  }
  return flags;
}

}  // namespace inkwell::server
