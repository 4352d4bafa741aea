#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/client.h"
#include "tests/support/daemon.h"
#include "tests/support/matchers.h"

namespace inkwell::test {

// Each row is its values joined by "|". Null is NULL and a blob is x'00ff'.
using Lines = std::vector<std::string>;
std::string ToLine(const v1::Row& row);
Lines ToLines(const v1::StatementResult& result);

inline v1::Statement InsertTag(std::string_view tag) {
  return Sql("INSERT INTO item(tag) VALUES (?1)", tag);
}

// `sql`, with a table n(x) that counts from 1 to `last`, or for ever.
std::string Counting(std::string_view sql, std::optional<int64_t> last = std::nullopt);

// A fresh daemon, a client of it, and the empty table
// item(id INTEGER PRIMARY KEY, tag TEXT UNIQUE, body BLOB).
class DaemonTest : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;  // A daemon that crashed or does not stop cleanly fails the test.

  // Starts the daemon again on the same file, with these flags and a new client.
  void Restart(std::vector<std::string> flags = {});

  Client& client() { return *client_; }

  // These take what Sql() takes. In Must() and Rows() a failure fails the test.
  template <typename... Parts>
  absl::StatusOr<v1::StatementResult> Try(std::string_view sql, Parts&&... parts) {
    return client().Execute(Sql(sql, std::forward<Parts>(parts)...));
  }
  template <typename... Parts>
  v1::StatementResult Must(std::string_view sql, Parts&&... parts) {
    return MustExecute(Sql(sql, std::forward<Parts>(parts)...));
  }
  template <typename... Parts>
  Lines Rows(std::string_view sql, Parts&&... parts) {
    return ToLines(Must(sql, std::forward<Parts>(parts)...));
  }
  v1::StatementResult MustExecute(const v1::Statement& statement);

  // The tags in `item`, by id.
  Lines Tags() { return Rows("SELECT tag FROM item ORDER BY id"); }

  // Runs the `inkwell` command against the daemon.
  Outcome Inkwell(const std::vector<std::string>& arguments, std::string_view input = "");

  Daemon daemon;

 private:
  std::optional<Client> client_;
};

}  // namespace inkwell::test
