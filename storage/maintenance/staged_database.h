#pragma once

#include <absl/functional/function_ref.h>

#include <filesystem>
#include <memory>

#include "inkwell/v1/admin.pb.h"
#include "storage/maintenance/open_file.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

inline constexpr ErrorKind kPathTaken{Code::kAlreadyExists, "PATH_TAKEN"};

// Asked often during long work, which ends with its failure.
using StopCheck = absl::FunctionRef<absl::Status()>;

// A database file in the making, under a temporary name beside the one that it is to have. Unless
// it is published, nothing of it remains.
class StagedDatabase {
 public:
  // Refuses a target that exists, or has files beside it that SQLite would take for its journals.
  static absl::StatusOr<std::unique_ptr<StagedDatabase>> Create(
      const std::filesystem::path& target);
  ~StagedDatabase();

  absl::Status Append(std::string_view bytes) { return file_.Append(bytes); }

  // These are for after the last Append.
  absl::StatusOr<v1::CheckResponse> Check(StopCheck stop);
  // Runs `change` in a transaction, and leaves the result in the database file itself.
  absl::Status Change(absl::FunctionRef<absl::Status(Connection&)> change);
  // Gives the file its name, durably. It never replaces another.
  absl::Status Publish();

 private:
  StagedDatabase(std::filesystem::path target, OpenFile file)
      : target_(std::move(target)), file_(std::move(file)) {}
  absl::StatusOr<std::unique_ptr<Connection>> Connect() const;

  const std::filesystem::path target_;
  OpenFile file_;
  Settings settings_{.max_value_size = 1'000'000'000};  // Whatever SQLite can have stored.
};

}  // namespace inkwell::storage
