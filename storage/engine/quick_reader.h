#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <optional>

#include "storage/engine/replica.h"
#include "storage/engine/snapshots.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// A read-only connection for a thread that must not be held up, such as one that serves sockets.
// A hand-off to the pool costs far more than a point read, so reads are tried here first.
//
// All work up to Release shares one snapshot, which is right only for requests that had arrived
// before the first of them began. One thread at a time.
class QuickReader {
 public:
  using Work = absl::FunctionRef<absl::Status(Connection&)>;

  // With a `replica`, it connects by itself, with `options`, and follows that from copy to copy.
  QuickReader(std::unique_ptr<Connection> connection, Snapshots& snapshots, Replica* replica,
              Connection::Options options)
      : connection_(std::move(connection)),
        snapshots_(snapshots),
        replica_(replica),
        options_(options) {}

  // Runs a read if it is brief. Nothing if it was given up, and belongs in the pool.
  std::optional<absl::Status> TryRead(Work work);

  // The same for work that only compiles statements, which is given more time.
  std::optional<absl::Status> TryCompile(Work work);

  void Release() { snapshot_.reset(); }

  // Moves to the replica's current copy, unless a snapshot is open. Each try does so too.
  absl::Status CatchUp();

 private:
  std::optional<absl::Status> Try(Work work, Duration budget);

  std::unique_ptr<Connection> connection_;
  Snapshots& snapshots_;
  Replica* const replica_;
  const Connection::Options options_;
  std::optional<Snapshot> snapshot_;
};

}  // namespace inkwell::storage
