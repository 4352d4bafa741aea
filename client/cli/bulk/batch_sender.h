#pragma once

#include <absl/functional/any_invocable.h>
#include <absl/status/status.h>

#include <future>
#include <string>

#include "base/row_packer.h"
#include "client/sql_session.h"

namespace inkwell::cli {

// Sends batches of rows on a SQL session, each while the caller fills the next.
class BatchSender {
 public:
  // Says more about the failure of a batch.
  using Explainer = absl::AnyInvocable<absl::Status(const absl::Status&, const v1::PackedRows&)>;

  BatchSender(SqlSession& sql, CallOptions options) : sql_(sql), options_(options) {}

  RowPacker& rows() { return rows_; }
  bool full() const;

  // Runs `statement` for each of the rows. A failure is that of the batch before.
  absl::Status Send(std::string statement, Explainer explain = nullptr);
  // The session is free again after this.
  absl::Status Wait();

  // By the batches that have been waited for.
  uint64_t changes() const { return changes_; }

 private:
  SqlSession& sql_;
  const CallOptions options_;
  RowPacker rows_;
  uint64_t changes_ = 0;
  std::future<absl::StatusOr<uint64_t>> running_;
};

}  // namespace inkwell::cli
