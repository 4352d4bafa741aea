#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "client/client.h"
#include "tests/bench/postgres_connection.h"

namespace inkwell::bench {

// A server or SQLite itself, for the set-up and the checks that are the same SQL on all.
class Database {
 public:
  virtual ~Database() = default;

  virtual absl::Status Run(const std::string& sql) = 0;
  virtual absl::StatusOr<int64_t> ReadInteger(const std::string& sql) = 0;

  // Creates `name` with a 64-bit primary key `id` and then `columns`.
  virtual absl::Status CreateTable(std::string_view name, std::string_view columns);

  // The column type of an exact decimal.
  virtual std::string_view decimal_type() const { return "TEXT"; }

  // Finishes what the server would otherwise do in the background of the next run.
  virtual absl::Status Settle() { return absl::OkStatus(); }

  // Inserts "SELECT n, `values`" for each n from 0 to `rows` - 1.
  absl::Status Fill(std::string_view table, int64_t rows, std::string_view values);

  absl::Status Expect(const std::string& sql, int64_t expected);

  // Checks that the ids in `table` are 0 to `rows` - 1.
  absl::Status ExpectIds(std::string_view table, int64_t rows);
};

class InkwellDatabase final : public Database {
 public:
  explicit InkwellDatabase(ClientOptions options);

  const ClientOptions& options() const { return options_; }
  Client& client() { return client_; }
  Client& unary_client() { return unary_client_; }
  int& http_port() { return http_port_; }  // With Setting::kHttp.

  absl::Status Run(const std::string& sql) override;
  absl::StatusOr<int64_t> ReadInteger(const std::string& sql) override;

 private:
  const ClientOptions options_;
  Client client_;
  Client unary_client_;
  int http_port_ = 0;
};

class PostgresDatabase final : public Database {
 public:
  PostgresDatabase(const PostgresServer& server, PgConnection connection)
      : server_(server), connection_(std::move(connection)) {}

  const PostgresServer& server() const { return server_; }

  absl::Status Run(const std::string& sql) override { return connection_.Run(sql); }
  absl::StatusOr<int64_t> ReadInteger(const std::string& sql) override {
    return connection_.ReadInteger(sql);
  }
  absl::Status CreateTable(std::string_view name, std::string_view columns) override;
  std::string_view decimal_type() const override { return "NUMERIC"; }
  absl::Status Settle() override;

 private:
  const PostgresServer& server_;
  PgConnection connection_;
};

}  // namespace inkwell::bench
