#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>
#include <absl/strings/match.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "storage/definitions/own_module.h"

namespace inkwell::storage {

// Named definitions in a table (name TEXT PRIMARY KEY, definition BLOB) of `module`, as serialised
// messages. Each connection keeps the ones that it uses in parsed form, and reads the row once in
// each transaction to see that it still holds.
//
// `Definition` has `static absl::StatusOr<Definition> Parse(std::string_view stored)`.
template <typename Definition>
class DefinitionStore {
 public:
  DefinitionStore(const OwnModule& module, std::string_view table)
      : module_(module),
        table_(table),
        select_(absl::StrCat("SELECT definition FROM ", table, " WHERE name = ?1")) {}

  // Null if there is none.
  absl::StatusOr<std::shared_ptr<const Definition>> Find(Connection& connection,
                                                         std::string_view name) const {
    Cache& cache = connection.Local<Cache>();
    const auto cached = cache.entries.find(name);
    const bool known = cached != cache.entries.end();
    if (known && cached->second.generation == connection.generation()) return cached->second.parsed;

    ABSL_ASSIGN_OR_RETURN(const bool installed, module_.IsInstalled(connection));
    if (!installed) return nullptr;
    ABSL_ASSIGN_OR_RETURN(std::string stored, connection.QueryText(select_, {name}));
    if (stored.empty()) return nullptr;
    if (known && cached->second.stored == stored) {
      cached->second.generation = connection.generation();
      return cached->second.parsed;
    }
    ABSL_ASSIGN_OR_RETURN(Definition definition, Definition::Parse(stored));
    if (cache.bytes > kMaxCachedBytes) cache = {};
    cache.bytes += stored.size();
    Entry& entry = cache.entries[name];
    entry = {connection.generation(), std::move(stored),
             std::make_shared<const Definition>(std::move(definition))};
    return entry.parsed;
  }

  // In order of their names. Only those whose bytes hold `text`, in any case, are parsed and given.
  absl::StatusOr<std::vector<Definition>> List(Connection& connection,
                                               std::string_view text = "") const {
    std::vector<Definition> all;
    ABSL_ASSIGN_OR_RETURN(const bool installed, module_.IsInstalled(connection));
    if (!installed) return all;
    ABSL_ASSIGN_OR_RETURN(Statement rows, connection.Query(absl::StrCat("SELECT definition FROM ",
                                                                        table_, " ORDER BY name")));
    ABSL_RETURN_IF_ERROR(rows.ForEachRow([&]() -> absl::Status {
      if (!absl::StrContainsIgnoreCase(rows.bytes(0), text)) return absl::OkStatus();
      ABSL_ASSIGN_OR_RETURN(Definition definition, Definition::Parse(rows.bytes(0)));
      all.push_back(std::move(definition));
      return absl::OkStatus();
    }));
    return all;
  }

  absl::Status Put(Connection& connection, std::string_view name, std::string_view stored) const {
    ABSL_RETURN_IF_ERROR(module_.Install(connection));
    connection.ForgetDefinitions();
    return connection
        .Run(absl::StrCat("REPLACE INTO ", table_, " VALUES (?1, ?2)"), {name, BlobView{stored}})
        .status();
  }

  // The name must exist.
  absl::Status Erase(Connection& connection, std::string_view name) const {
    connection.ForgetDefinitions();
    return connection.Run(absl::StrCat("DELETE FROM ", table_, " WHERE name = ?1"), {name})
        .status();
  }

 private:
  struct Entry {
    uint64_t generation = 0;
    std::string stored;
    std::shared_ptr<const Definition> parsed;
  };
  struct Cache {
    absl::flat_hash_map<std::string, Entry> entries;
    size_t bytes = 0;
  };

  static constexpr size_t kMaxCachedBytes = 1 * kMiB;

  const OwnModule& module_;
  const std::string table_;
  const std::string select_;
};

}  // namespace inkwell::storage
