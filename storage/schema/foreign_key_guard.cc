#include "storage/schema/foreign_key_guard.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <sqlite3.h>

#include <algorithm>
#include <tuple>

#include "storage/schema/key_faults.h"
#include "storage/schema/unenforced_keys.h"
#include "storage/sqlite/result_code.h"

namespace inkwell::storage {

// The keys that SQLite does not vouch for: those to and from some tables, or all.
struct WatchedKeys {
  bool HasTable(std::string_view name) const {
    return tables.contains(absl::AsciiStrToLower(name));
  }

  // A drop upsets SQLite's one count of deferred violations, so it vouches for no deferred key.
  bool Has(const ForeignKey& key) const {
    return all || HasTable(key.child) || HasTable(key.parent) ||
           (key.may_be_deferred && !tables.empty());
  }

  absl::flat_hash_set<std::string> tables;  // In lower case.
  bool all = false;
};

// The renames of one transaction. Add takes names in lower case.
class Renames {
 public:
  void Add(const std::string& from, const std::string& to) {
    new_names_.insert(to);
    const std::string old_lineage = Lineage(from);
    const std::string new_lineage = Lineage(to);
    if (old_lineage != new_lineage) same_as_[old_lineage] = new_lineage;
  }

  bool Gave(std::string_view name) const {
    return new_names_.contains(absl::AsciiStrToLower(name));
  }

  // One name for all those that renames connect.
  std::string Lineage(std::string_view table) const {
    std::string name = absl::AsciiStrToLower(table);
    while (same_as_.contains(name)) name = same_as_.at(name);
    return name;
  }

 private:
  absl::flat_hash_set<std::string> new_names_;
  absl::flat_hash_map<std::string, std::string> same_as_;
};

namespace {

absl::Status RefuseNewFaults(const std::vector<KeyFault>& before, std::vector<KeyFault> after,
                             const Renames& renames) {
  const auto identity = [&](const KeyFault& fault) {
    const bool by_name = fault.kind == KeyFault::Kind::kMissingParent;
    return std::tuple(fault.kind,
                      by_name ? absl::AsciiStrToLower(fault.table) : renames.Lineage(fault.table),
                      fault.value);
  };
  absl::flat_hash_map<std::tuple<KeyFault::Kind, std::string, std::string>, int64_t> excused;
  for (const KeyFault& fault : before) excused[identity(fault)] += fault.count;
  std::ranges::stable_sort(after, {}, &KeyFault::kind);  // A cause comes before its effects.
  for (const KeyFault& fault : after) {
    int64_t& left = excused[identity(fault)];
    left -= fault.count;
    if (left < 0) {
      return ConstraintFailure(kBrokenForeignKeys, fault.description, SQLITE_CONSTRAINT_FOREIGNKEY);
    }
  }
  return absl::OkStatus();
}

}  // namespace

struct ForeignKeyGuard::State {
  WatchedKeys watched;
  std::vector<KeyFault> old_faults;  // What each watched key had when the watch on it began.
  Renames renames;
};

ForeignKeyGuard::~ForeignKeyGuard() {
  if (deferring_) StopDeferring().IgnoreError();
}

absl::Status ForeignKeyGuard::Expect(std::span<const Removal> removals) {
  if (std::ranges::none_of(removals, &Removal::drops_table)) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(Watch(removals));
  const bool has_orphans =
      std::ranges::contains(state_->old_faults, KeyFault::Kind::kOrphans, &KeyFault::kind);
  return has_orphans ? DeferChecks() : absl::OkStatus();
}

absl::Status ForeignKeyGuard::DeferChecks() {
  ABSL_RETURN_IF_ERROR(Watch({}, /*everything=*/true));
  deferring_ = true;
  return connection_.Control("PRAGMA defer_foreign_keys = ON");
}

absl::Status ForeignKeyGuard::Run(std::string_view sql, absl::FunctionRef<absl::Status()> run) {
  const std::optional<Removal> removal = RemovalBy(sql);
  if (!removal || removal->type != "table") return run();
  bool watch = comparing();
  if (!watch && removal->drops_table()) {
    ABSL_ASSIGN_OR_RETURN(watch, IsReferenced(connection_, removal->name));
  }
  if (watch) {
    ABSL_RETURN_IF_ERROR(Watch({&*removal, 1}));
  }
  if (removal->renamed_to) MutableState().renames.Add(removal->name, *removal->renamed_to);
  return watch && removal->drops_table() ? WithoutForeignKeys(connection_, run) : run();
}

bool ForeignKeyGuard::HasWatchedTables() const { return !state_->watched.tables.empty(); }

ForeignKeyGuard::State& ForeignKeyGuard::MutableState() {
  if (state_.use_count() != 1) state_ = std::make_shared<State>(state_ ? *state_ : State());
  return *state_;
}

absl::Status ForeignKeyGuard::Watch(std::span<const Removal> removals, bool everything) {
  State& state = MutableState();
  WatchedKeys wider = state.watched;
  wider.all |= everything;
  for (const Removal& removal : removals) {
    if (removal.type != "table") continue;
    wider.tables.insert(removal.name);
    if (removal.renamed_to) wider.tables.insert(*removal.renamed_to);
  }
  const bool widens = wider.all != state.watched.all || wider.tables != state.watched.tables;
  if (widens && !deferring_) {
    // While this transaction has a deferred key broken, its orphans cannot be told from old ones.
    const bool unsettled = !connection_.CheckDeferredKeys().ok();
    const auto is_added = [&](const ForeignKey& key) {
      return wider.Has(key) && !state.watched.Has(key) && !(unsettled && key.may_be_deferred);
    };
    ABSL_ASSIGN_OR_RETURN(const auto faults, FindKeyFaults(connection_, is_added));
    state.old_faults.append_range(faults);
  }
  state.watched = std::move(wider);
  return absl::OkStatus();
}

absl::Status ForeignKeyGuard::Compare() {
  const State& state = MutableState();
  const auto is_watched = [&](const ForeignKey& key) {
    return deferring_ || state.watched.Has(key);
  };
  ABSL_ASSIGN_OR_RETURN(std::vector<KeyFault> faults, FindKeyFaults(connection_, is_watched));
  std::erase_if(faults, [&](const KeyFault& fault) {
    const bool needs_parent =
        state.watched.HasTable(fault.table) &&
        (unused_keys_ == UnusedKeys::kNeedTheirParent || state.renames.Gave(fault.table));
    return fault.kind == KeyFault::Kind::kMissingParent && !needs_parent;
  });
  ABSL_RETURN_IF_ERROR(RefuseNewFaults(state.old_faults, std::move(faults), state.renames));
  state_.reset();
  return StopDeferring();
}

// This also clears SQLite's count of deferred violations, which a dropped table leaves wrong for
// the commit and for the requests that share it.
absl::Status ForeignKeyGuard::StopDeferring() {
  ABSL_RETURN_IF_ERROR(connection_.Control("PRAGMA defer_foreign_keys = OFF"));
  deferring_ = false;
  return absl::OkStatus();
}

}  // namespace inkwell::storage
