#include "server/config/flags.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/time/time.h>
#include <re2/re2.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>

#include "base/version.h"
#include "server/config/config_file.h"
#include "server/config/machine.h"
#include "server/config/memory_budget.h"

namespace inkwell::server {
namespace {

using storage::Duration;
using storage::kKiB;
using storage::kMiB;

constexpr size_t kAnySize = kMiB * kMiB;

std::string Show(Duration duration) { return absl::FormatDuration(absl::FromChrono(duration)); }

std::string ShowSize(size_t bytes) { return absl::StrCat(bytes / kMiB, "MiB"); }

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
             size_t most, size_t least = kKiB) {
  app.add_option(name, target, help)
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
      ->check(CLI::Range(least, most).description(""))
      ->type_name("SIZE")
      ->default_str(ShowSize(target));
}

void AddRole(CLI::App& app, const std::string& name, Role& role, const std::string& help) {
  app.add_option_function<std::string>(
         name, [&role](const std::string& text) { role = *ParseRole(text); }, help)
      ->transform(CLI::IsMember(RoleNames(), CLI::ignore_case))
      ->default_str(std::string(RoleName(role)));
}

void AddAccess(CLI::App& app, Flags& flags) {
  const auto set_mode = [&flags](const std::string& text) {
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), flags.socket_mode, 8);
    if (error != std::errc() || *end != '\0' || flags.socket_mode > 0777) {
      throw CLI::ValidationError("--socket-mode", text + " is not an octal mode such as 0660");
    }
  };
  app.add_option_function<std::string>("--socket-mode", set_mode, "Who may use a Unix socket")
      ->type_name("OCTAL")
      ->default_str("0600");
  app.add_option("--socket-group", flags.socket_group, "The group of a Unix socket");
  app.add_option("--framed-socket", flags.framed_socket,
                 "Put a faster socket beside each Unix socket, for Inkwell's own clients")
      ->default_str("true");
  AddRole(app, "--socket-role", flags.socket_role, "The role of a caller on a Unix socket");
  const auto add_file = [&](const char* name, std::string& path, const char* help) {
    return app.add_option(name, path, help)->type_name("PATH");
  };
  add_file("--token-file", flags.token_file, "Hashes of bearer tokens; see inkwell token create");
  auto* cert = add_file("--tls-cert", flags.tls_cert, "The certificate chain for TCP, in PEM");
  cert->needs(add_file("--tls-key", flags.tls_key, "Its private key, in PEM")->needs(cert));
  add_file("--tls-client-ca", flags.tls_client_ca,
           "Require a client certificate from these authorities")
      ->needs(cert);
  AddRole(app, "--tls-client-role", flags.tls_client_role,
          "The role of a client certificate, if there is no --token-file");
}

void AddHttp(CLI::App& app, Flags& flags) {
  auto* listen = app.add_option("--http-listen", flags.http_listen,
                                "Also serve HTTP here: Hrana, health and the console")
                     ->type_name("HOST:PORT");
  const auto check_origin = [](const std::string& text) -> std::string {
    if (RE2::FullMatch(text, R"(https?://[a-z0-9.:\[\]-]+)")) return "";
    return text + " is not an origin such as https://app.example, in lower case and with no path";
  };
  app.add_option("--http-allow-origin", flags.http_allow_origins,
                 "Other sites whose pages may call over HTTP, comma-separated")
      ->type_name("ORIGIN")
      ->delimiter(',')
      ->default_str("")
      ->check(check_origin)
      ->needs(listen);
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
  app.add_flag("--read-only", settings.read_only,
               "Serve a copy, and switch to each one renamed into its place")
      ->default_str("false");
  app.add_flag("--follow", settings.follow, "That copy is kept up to date by litestream restore -f")
      ->default_str("false");
  AddDuration(app, "--max-follow-delay", settings.max_follow_delay,
              "How long reads may hold up an update of that copy");
  app.add_option("--readers", settings.readers, "Short reads that run at once")
      ->check(CLI::Range(1, 1024));
  app.add_option("--max-snapshots", settings.max_snapshots,
                 "Read transactions, result streams and slow reads that run at once")
      ->check(CLI::Range(1, 4096));

  AddDuration(app, "--busy-poll", settings.busy_poll,
              "How long a thread polls for its next work before it sleeps, while that pays",
              Duration::zero(), std::chrono::milliseconds(10));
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
  AddDuration(app, "--stall-timeout", settings.stall_timeout,
              "Longest that a client may take over a large message while memory is short");
  AddDuration(app, "--idempotency-key-lifetime", settings.idempotency_key_lifetime,
              "How long an idempotency key is kept; must outlast clients' deadlines");

  AddDuration(app, "--outbox-retention", settings.outbox_retention,
              "Prune outbox entries and emission ids of this age; unset, they are kept",
              std::chrono::seconds(1));

  constexpr size_t kOneMessage = 512 * kMiB;
  AddSize(app, "--max-request-size", settings.max_request_size, "Largest request", kOneMessage);
  AddSize(app, "--max-value-size", settings.max_value_size, "Largest value or row", kOneMessage);
  AddSize(app, "--max-sql-size", settings.max_sql_size, "Longest SQL text", kOneMessage);
  AddSize(app, "--max-response-size", settings.max_response_size, "Largest Execute response",
          kOneMessage);
  AddSize(app, "--max-queue-size", settings.max_queue_size,
          "Memory for waiting writes, and as much for waiting reads", kAnySize);
  AddSize(app, "--max-wal-size", settings.max_wal_size, "Bound on the write-ahead log", kAnySize);
  AddSize(app, "--max-sql-memory", settings.max_sql_memory, "Memory for all running statements",
          kAnySize);
  AddSize(app, "--max-temp-size", settings.max_temp_size,
          "Temporary files of all running statements", kAnySize);
}

Flags DefaultsFor(const Machine& machine) {
  Flags flags;
  // The writer and the readers need CPUs too.
  flags.event_loops = std::clamp<size_t>(machine.cpus / 2, 1, 8);
  flags.settings.readers = std::max(flags.settings.readers, machine.cpus);
  // Polling would use up the quota, and the kernel would then stop the daemon for a while.
  if (machine.has_cpu_quota) flags.settings.busy_poll = {};
  flags.memory_limit = DefaultMemoryLimit(machine.memory_limit);
  return flags;
}

// Sets the limits that were not given.
void ShareOutMemory(CLI::App& app, Flags& flags) {
  const MemoryBudget budget(flags.memory_limit);
  const auto set_count = [&](const char* name, size_t& target, size_t count) {
    if (CLI::Option* option = app.get_option(name); option->empty()) {
      option->default_str(absl::StrCat(target = count));
    }
  };
  const auto set_size = [&](const char* name, size_t& target, size_t bytes) {
    if (CLI::Option* option = app.get_option(name); option->empty()) {
      option->default_str(ShowSize(target = bytes / kMiB * kMiB));
    }
  };
  set_size("--max-call-memory", flags.call_limits.max_memory, budget.calls);
  set_size("--max-queue-size", flags.settings.max_queue_size, budget.calls);
  set_size("--max-sql-memory", flags.settings.max_sql_memory, budget.sql);
  set_size("--max-request-size", flags.settings.max_request_size, budget.request_size);
  set_count("--max-snapshots", flags.settings.max_snapshots, budget.snapshots);
  set_count("--max-calls", flags.call_limits.max_calls, budget.places);
  set_count("--max-connections", flags.max_connections, budget.places);
  flags.settings.writer_cache_size = budget.writer_cache;
  flags.quick_reader_caches = budget.quick_reader_caches;
}

void AddCallLimits(CLI::App& app, Flags& flags) {
  AddSize(app, "--memory-limit", flags.memory_limit,
          "The memory to stay within; the limits on memory that are not given follow from it",
          kAnySize, kLeastMemoryLimit);
  app.add_option("--event-loops", flags.event_loops, "Threads that serve sockets and brief reads")
      ->check(CLI::Range(1, 64));
  app.add_option("--max-connections", flags.max_connections, "Connections to each listener")
      ->check(CLI::Range(1, 1'000'000));
  app.add_option("--max-calls", flags.call_limits.max_calls,
                 "Open streams, and as many unary calls")
      ->check(CLI::Range(1, 1'000'000));
  AddSize(app, "--max-call-memory", flags.call_limits.max_memory,
          "Memory for requests, results and unread replies", kAnySize);
}

}  // namespace

std::expected<Flags, int> ParseFlags(int argc, char** argv) {
  Flags flags = DefaultsFor(Machine::Inspect());
  CLI::App app("Serves one SQLite file over gRPC.", "inkwelld");
  app.option_defaults()->always_capture_default();
  app.add_option("--database", flags.database, "The SQLite file; created if absent")
      ->type_name("PATH")
      ->required();
  app.add_option("--listen", flags.listen,
                 "Where to listen: unix:PATH or HOST:PORT, comma-separated")
      ->type_name("ADDRESS")
      ->delimiter(',')
      ->default_str(flags.listen.front());
  app.add_option("--log-level", flags.log_level, "The least severe messages to log")
      ->transform(CLI::IsMember({"debug", "info", "warn", "error"}, CLI::ignore_case));
  app.add_option("--log-format", flags.log_format, "How to write each line of the log")
      ->transform(CLI::IsMember({"text", "json"}, CLI::ignore_case));
  AddDuration(app, "--slow-statement", flags.settings.slow_statement,
              "Log the statements that take this long", std::chrono::milliseconds(10));
  app.add_option("--metrics-address", flags.metrics_address,
                 "Serve Prometheus metrics here, with no authentication")
      ->type_name("HOST:PORT");
  AddHttp(app, flags);
  AddAccess(app, flags);
  AddSettings(app, flags.settings);
  AddCallLimits(app, flags);
  app.set_config("--config", "", "A file of \"name = value\" lines for these flags")
      ->check(CLI::ExistingFile)
      ->type_name("PATH");
  app.config_formatter(std::make_shared<ConfigFile>());
  app.allow_config_extras(CLI::config_extras_mode::error);
  const auto options =
      app.get_options([&](CLI::Option* option) { return option != app.get_help_ptr(); });
  for (CLI::Option* option : options) option->envname(VariableFor(option->get_single_name()));
  ShareOutMemory(app, flags);  // For --help.
  app.set_version_flag("--version", absl::StrCat("inkwelld ", kVersion));
  try {
    app.parse(argc, argv);
    if (flags.settings.follow && !flags.settings.read_only) {
      throw CLI::RequiresError("--follow", "--read-only");
    }
    // CLI11 would pass over such a variable in silence, and use the default.
    for (const CLI::Option* option : options) {
      const std::string& variable = option->get_envname();
      if (option->empty() && !CLI::detail::get_environment_value(variable).empty()) {
        throw CLI::ValidationError(variable, "not a valid value of " + option->get_name());
      }
    }
  } catch (const CLI::ParseError& error) {
    return std::unexpected(app.exit(error) == 0 ? 0 : 2);
  }
  ShareOutMemory(app, flags);
  for (const CLI::Option* option : options) {
    flags.effective.push_back(
        {option->get_single_name(),
         option->empty() ? option->get_default_str() : absl::StrJoin(option->results(), ","),
         option->empty()});
  }
  return flags;
}

}  // namespace inkwell::server
