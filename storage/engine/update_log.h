#pragma once

#include <absl/status/statusor.h>

#include <boost/scope/unique_fd.hpp>
#include <cstdint>
#include <filesystem>
#include <string>

namespace inkwell::storage {

// Tells from inotify's events what `litestream restore -f` has done to a file.
//
// Litestream also unlocks the file when an update fails halfway, and then repeats earlier ones over
// it. The only sign of a whole file is that it has put NAME-txid in place since its last write.
class UpdateLog {
 public:
  static absl::StatusOr<UpdateLog> Watch(const std::filesystem::path& database);

  // Takes in what has happened. With the file locked, that is all of the writes.
  void CatchUp();

  bool whole() const { return whole_; }
  // It grows with the writes.
  uint64_t version() const { return version_; }
  // The path no longer leads to the file, so this hears no more of it.
  bool detached() const { return detached_; }

  uint64_t position() const { return position_; }
  std::filesystem::file_time_type position_time() const { return position_time_; }

 private:
  UpdateLog(std::filesystem::path database, boost::scope::unique_fd events);

  bool ReadPosition();

  std::filesystem::path database_;
  std::string name_;
  boost::scope::unique_fd events_;
  bool whole_ = false;
  bool detached_ = false;
  uint64_t version_ = 0;
  uint64_t position_ = 0;
  std::filesystem::file_time_type position_time_;
};

}  // namespace inkwell::storage
