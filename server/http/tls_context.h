#pragma once

#include <absl/status/status.h>

#include <atomic>
#include <boost/asio/ssl/context.hpp>
#include <memory>
#include <string>

#include "server/config/flags.h"

namespace inkwell::server::http {

// Follows the files of the --tls-* flags.
class TlsContext {
 public:
  explicit TlsContext(const Flags& flags) : flags_(flags) {}

  // After a failure, the last good files stay in use. One thread at a time.
  absl::Status ReloadIfChanged();

  // Null without TLS. For any thread.
  std::shared_ptr<boost::asio::ssl::context> current() const { return current_; }

 private:
  const Flags& flags_;
  std::string hash_of_files_;
  std::atomic<std::shared_ptr<boost::asio::ssl::context>> current_;
};

}  // namespace inkwell::server::http
