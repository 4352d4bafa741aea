#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <optional>

#include "storage/engine/read_source.h"
#include "storage/engine/rest.h"
#include "storage/engine/shared_syncs.h"
#include "storage/engine/snapshots.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// A read-only connection for a thread that must not be held up, such as one that serves sockets.
// A hand-off to the pool costs far more than a point read, so reads are tried here first.
//
// All work in one Scope shares one snapshot, which is right only for requests that had arrived
// before the first of them began. One thread at a time.
class QuickReader {
 public:
  using Work = absl::FunctionRef<absl::Status(Connection&)>;

  QuickReader(ReadSource& source, Snapshots& snapshots, const SharedSyncs& syncs,
              Connection::Options options)
      : source_(source), snapshots_(snapshots), syncs_(syncs), options_(options) {}

  // Runs a read if it is brief and shows only what is durable. Nothing if it was given up, and
  // belongs in the pool.
  std::optional<absl::Status> TryRead(Work work);

  // The same for work that only compiles statements, which is given more time. If it succeeds, it
  // may have seen a commit that is not durable yet.
  std::optional<absl::Status> TryCompile(Work work);

  // Every try must be inside one of these. Its end closes the snapshot.
  class Scope {
   public:
    explicit Scope(QuickReader& reader) : reader_(reader) {}
    Scope(const Scope&) = delete;
    ~Scope() { reader_.EndSnapshot(); }

   private:
    QuickReader& reader_;
  };

  // Connects to the file that is served now, unless a snapshot is open. Each try does so too.
  absl::Status CatchUp();

  // Call it each kRestInterval, on the thread that reads.
  void Rest() { storage::Rest(connection_.get()); }

 private:
  std::optional<absl::Status> Try(Work work, Duration budget);
  absl::Status Connect();
  void EndSnapshot() {
    snapshot_.reset();
    lease_.reset();
  }
  bool HasSeenUnsynced() const { return !syncs_.IsDurable(syncs_.TicketOf(*connection_)); }

  std::unique_ptr<Connection> connection_;
  ReadSource& source_;
  Snapshots& snapshots_;
  const SharedSyncs& syncs_;
  const Connection::Options options_;
  std::unique_ptr<ReadLease> lease_;
  std::optional<Snapshot> snapshot_;
};

}  // namespace inkwell::storage
