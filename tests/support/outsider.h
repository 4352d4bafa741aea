#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

struct sqlite3;

namespace inkwell::test {

// A plain SQLite connection, as another program has to the daemon's file. It waits for locks.
class Outsider {
 public:
  explicit Outsider(const std::string& path);
  ~Outsider();
  Outsider(const Outsider&) = delete;
  Outsider& operator=(const Outsider&) = delete;

  // Runs one or more statements. Each row is its values joined by "|", with "NULL" for null.
  absl::StatusOr<std::vector<std::string>> Run(const std::string& sql);

  // As Run, but a failure fails the test.
  std::vector<std::string> Rows(const std::string& sql);

 private:
  sqlite3* connection_ = nullptr;
};

}  // namespace inkwell::test
