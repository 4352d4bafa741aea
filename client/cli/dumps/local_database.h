#pragma once

#include <memory>
#include <string>

#include "client/cli/dumps/contents.h"

struct sqlite3;

namespace inkwell::cli {

// A database that the command itself has open, with stock SQLite's rules and the exact SQL.
class LocalDatabase final : public Snapshot {
 public:
  // A SQLite file is only read. Anything else is taken for a script, which runs in a temporary
  // database and can reach no other file.
  static absl::StatusOr<LocalDatabase> From(const std::string& path, const std::string& encoding);

  absl::Status ForEachRow(const std::string& query, RowVisitor visit) override;

 private:
  static absl::StatusOr<LocalDatabase> Open(const std::string& path, int flags);
  absl::Status RunScript(const std::string& path, const std::string& encoding);
  absl::Status RunItem(const std::string& text);
  absl::Status Failure() const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, nullptr};
};

}  // namespace inkwell::cli
