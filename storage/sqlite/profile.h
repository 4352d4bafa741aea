// The engine's configuration, and the settings that every connection must have.
#pragma once

#include <absl/status/status.h>

#include <string_view>

#include "storage/settings.h"

namespace inkwell::storage {

class Connection;

// Checks the engine's version, and configures it for this process the first time.
absl::Status InitializeSqlite(const Settings& settings);

// Sets WAL, the sync level and foreign keys, and reads each back.
absl::Status ApplyProfile(Connection& connection, size_t cache_size);

// "sqlite.file-wal-full/v1" or "sqlite.file-wal-normal/v1".
std::string_view ProfileName(Durability durability);
std::string_view EngineVersion();

}  // namespace inkwell::storage
