#include "client/cli/migration_folder.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "client/cli/command.h"
#include "storage/errors.h"

namespace inkwell::cli {
namespace {

namespace fs = std::filesystem;
using storage::kInvalidPlan;

constexpr uint64_t kLeastTimestamp = 10'000'000;  // A date has eight digits.

// The version in a file's name, which gives its place in the plan.
struct NamedVersion {
  enum Style { kCounter, kTimestamp, kFlyway };

  std::string ToString() const { return absl::StrJoin(parts, "."); }
  auto operator<=>(const NamedVersion&) const = default;

  Style style;
  std::vector<uint64_t> parts;  // Only Flyway has several.
};

// From 0001_name.sql or 20270104120000_name.sql.
std::optional<NamedVersion> NumberedVersion(std::string_view name) {
  uint64_t number = 0;
  if (!absl::SimpleAtoi(name.substr(0, name.find_first_not_of("0123456789")), &number)) {
    return std::nullopt;
  }
  return NamedVersion{number < kLeastTimestamp ? NamedVersion::kCounter : NamedVersion::kTimestamp,
                      {number}};
}

// From what follows the letter in V1.2__name.sql, V1_2__name.sql or V1.sql.
std::optional<NamedVersion> FlywayVersion(std::string_view name) {
  name = absl::StripSuffix(name, ".sql");
  NamedVersion version{NamedVersion::kFlyway, {}};
  for (const std::string_view part :
       absl::StrSplit(name.substr(0, name.find("__")), absl::ByAnyChar("._"))) {
    if (!absl::SimpleAtoi(part, &version.parts.emplace_back())) return std::nullopt;
  }
  while (version.parts.size() > 1 && version.parts.back() == 0) version.parts.pop_back();
  return version;
}

std::string LowerName(const fs::path& file) {
  return absl::AsciiStrToLower(file.filename().string());
}

// Whether the name has "down", "undo" or "rollback" between one of `before` and a dot.
bool IsNamedAsUndo(const fs::path& file, std::string_view before) {
  const std::string name = LowerName(file);
  for (const char separator : before) {
    for (const char* word : {"down.", "undo.", "rollback."}) {
      if (name.contains(separator + std::string(word))) return true;
    }
  }
  return false;
}

using FilesByVersion = std::map<NamedVersion, std::vector<fs::path>>;

// Adds an entry of the directory, unless nobody would take it for a migration.
absl::Status AddEntry(const fs::path& entry, FilesByVersion& files) {
  const std::string name = LowerName(entry);
  const bool numbered = absl::ascii_isdigit(name.front());
  if (name.starts_with('.') || (!numbered && !name.contains(".sql"))) return absl::OkStatus();
  std::optional<NamedVersion> version;
  if (numbered) {
    version = NumberedVersion(name);
  } else if (name.starts_with('v') || name.starts_with('u')) {
    version = FlywayVersion(name.substr(1));
  }
  const fs::path inner = entry / "migration.sql";  // Prisma's.
  std::error_code no_directory;
  const bool has_inner = fs::exists(inner, no_directory);
  if (!version || !(has_inner || name.ends_with(".sql"))) {
    return kInvalidPlan(entry.string(), ": a migration is named like 0001_name.sql, ",
                        "20270104120000_name.sql or V1__name.sql; rename it or move it elsewhere");
  }
  files[*version].push_back(has_inner ? inner : entry);
  return absl::OkStatus();
}

// The one that is the migration, of the files with one version. The others must be its undo files.
absl::StatusOr<fs::path> ChooseMigrationFile(const NamedVersion& version,
                                             std::vector<fs::path> files) {
  std::ranges::sort(files);
  const fs::path first = files.front();
  std::erase_if(files, [](const fs::path& file) {
    return IsNamedAsUndo(file, ".") || LowerName(file).starts_with('u');  // Flyway's U1__name.sql.
  });
  if (files.empty()) {
    return kInvalidPlan(first.string(), ": an undo file never runs, and no other file has version ",
                        version.ToString(), "; if it is a migration, rename it");
  }
  // Alone, a name like 0002_mark_hosts_down.sql is a migration.
  const auto undo_files = std::ranges::stable_partition(
      files, [](const auto& file) { return !IsNamedAsUndo(file, "_-"); });
  if (files.size() == 1 || files.size() - undo_files.size() == 1) return files.front();
  return kInvalidPlan(files[0].string(), " and ", files[1].string(), " both have version ",
                      version.ToString());
}

// Counters start at 0 or 1 and have no gaps, so that a missing file shows.
absl::Status CheckCounter(const fs::path& file, uint64_t counter, const NamedVersion* previous) {
  const uint64_t expected = previous == nullptr ? 1 : previous->parts[0] + 1;
  if (counter <= expected) return absl::OkStatus();
  return kInvalidPlan(file.string(), " has version ", counter, ", but no file has version ",
                      expected);
}

// Timestamps may follow counters. Any other mixture has no order that is surely the one meant.
bool CanFollow(const NamedVersion& previous, const NamedVersion& next) {
  if (previous.style != next.style) return next.style == NamedVersion::kTimestamp;
  return next.style != NamedVersion::kTimestamp ||
         previous.ToString().size() == next.ToString().size();
}

}  // namespace

absl::StatusOr<std::vector<fs::path>> ListMigrationFiles(const fs::path& directory) {
  FilesByVersion files;
  std::error_code error;
  for (fs::directory_iterator entry(directory, error), end; !error && entry != end;
       entry.increment(error)) {
    ABSL_RETURN_IF_ERROR(AddEntry(entry->path(), files));
  }
  if (error) return kBadArgument("cannot read ", directory.string(), ": ", error.message());
  if (files.empty()) return kInvalidPlan(directory.string(), " has no file like 0001_name.sql");

  std::vector<fs::path> ordered;
  const NamedVersion* previous = nullptr;
  for (const auto& [version, candidates] : files) {
    ABSL_ASSIGN_OR_RETURN(const fs::path file, ChooseMigrationFile(version, candidates));
    if (version.style == NamedVersion::kCounter) {
      ABSL_RETURN_IF_ERROR(CheckCounter(file, version.parts[0], previous));
    } else if (previous != nullptr && !CanFollow(*previous, version)) {
      return kInvalidPlan(ordered.back().string(), " and ", file.string(),
                          " are numbered in different ways, so their order is unclear; rename one");
    }
    ordered.push_back(file);
    previous = &version;
  }
  return ordered;
}

}  // namespace inkwell::cli
