// libpq with statuses, and with parameters and results in binary form.
#pragma once

#include <absl/status/statusor.h>
#include <libpq-fe.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include "tests/bench/postgres_server.h"

namespace inkwell::bench {

// An integer as PostgreSQL sends and takes it. A 64-bit one is a `bigint`.
template <typename Integer>
class BigEndian {
 public:
  explicit BigEndian(Integer value) : swapped_(Swap(value)) {}
  std::string_view bytes() const {
    return {reinterpret_cast<const char*>(&swapped_), sizeof swapped_};
  }

  static Integer Read(const char* bytes) {
    Integer value;
    std::memcpy(&value, bytes, sizeof value);
    return Swap(value);
  }

 private:
  static Integer Swap(Integer value) {
    return std::endian::native == std::endian::big ? value : std::byteswap(value);
  }
  Integer swapped_;
};
using Bigint = BigEndian<int64_t>;

struct PgDeleter {
  void operator()(PGresult* result) const { PQclear(result); }
  void operator()(PGconn* connection) const { PQfinish(connection); }
};
using PgResult = std::unique_ptr<PGresult, PgDeleter>;

class PgConnection {
 public:
  static absl::StatusOr<PgConnection> Open(const std::string& connection_string);
  static absl::StatusOr<PgConnection> Open(const PostgresServer& server) {
    return Open(server.connection_string());
  }

  PGconn* get() const { return connection_.get(); }
  absl::Status LastError() const;

  // Runs one or more statements, or starts a COPY.
  absl::Status Run(const std::string& sql);
  absl::StatusOr<int64_t> ReadInteger(const std::string& sql);
  absl::Status Prepare(const char* name, const char* sql);

  // Queues a prepared statement.
  absl::Status Send(const char* name, std::initializer_list<std::string_view> parameters = {});

  // In pipeline mode: sends what is queued and waits until all of it has succeeded.
  absl::Status Sync();

  // Waits for the end of a COPY.
  absl::Status FinishCopy();

  // Takes a result from libpq, or the error that it stands for.
  absl::StatusOr<PgResult> Adopt(PGresult* result) const;

 private:
  std::unique_ptr<PGconn, PgDeleter> connection_;
};

}  // namespace inkwell::bench
