#pragma once

#include <absl/time/time.h>

#include <chrono>
#include <optional>
#include <string>

namespace inkwell {

// Each is PEM text.
struct TlsOptions {
  std::string authorities;  // Empty: those of the system.
  std::string certificate;  // With `key`, for mutual TLS.
  std::string key;
};

struct ClientOptions {
  std::string address;  // A gRPC target, such as "unix:inkwell.sock" or "db.internal:7420".

  // The deadline of a call that has none of its own, and how long a stream waits for the daemon.
  absl::Duration timeout = absl::Seconds(15);

  // If false, a call that finds no daemon fails at once with UNAVAILABLE.
  bool wait_for_daemon = true;

  // If false, every call is a gRPC call of its own, which is much slower.
  bool use_pipeline = true;

  // A bearer token. Without `tls`, it is sent only to a Unix socket or to loopback.
  std::string token;
  std::optional<TlsOptions> tls;

  // How long a thread polls for its reply before it sleeps, while replies come that fast.
  std::chrono::microseconds busy_poll{500};
};

struct CallOptions {
  std::optional<absl::Duration> timeout;
};

struct SqlSessionOptions {
  // Asks for a longer pause inside a transaction than the daemon allows by default.
  std::optional<absl::Duration> idle_timeout;
};

struct TransactionOptions {
  // For the whole transaction, the wait for the writer included. Unset, only the daemon limits it.
  std::optional<absl::Duration> timeout;

  // Asks for a longer pause between requests than the daemon allows by default.
  std::optional<absl::Duration> idle_timeout;

  // Stored by the commit, so that beginning again tells whether a lost commit happened.
  std::string idempotency_key;
};

}  // namespace inkwell
