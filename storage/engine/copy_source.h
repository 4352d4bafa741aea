#pragma once

#include <string>

#include "storage/engine/read_source.h"
#include "storage/engine/statistics.h"

namespace inkwell::storage {

inline absl::Status ReadOnlyDaemon() {
  return kReadOnlyDaemon("this daemon serves a copy (--read-only); send writes to the primary");
}

// What a read-only daemon serves. Thread-safe, but for Refresh.
class CopySource : public ReadSource {
 public:
  // Looks at the path, and says whether what is served, or status(), is now another.
  virtual bool Refresh() = 0;

  // Fails while there is nothing sound to serve.
  virtual absl::Status status() const = 0;

  virtual void Report(Statistics& /*statistics*/) const {}

  const std::string& path() const { return path_; }

 protected:
  CopySource(std::string path, const Settings& settings)
      : path_(std::move(path)), settings_(settings) {}

  const Settings& settings() const { return settings_; }

 private:
  const std::string path_;
  const Settings& settings_;
};

}  // namespace inkwell::storage
