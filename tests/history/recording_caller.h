#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "tests/history/dice.h"
#include "tests/history/history.h"
#include "tests/support/outsider.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {

// What the callers share. Each fills in only the operations whose ids it took.
struct Recording {
  explicit Recording(int64_t capacity) : operations(capacity) {}

  std::vector<Operation> operations;
  std::atomic<int64_t> next_id = 0;
  std::atomic<int64_t> clock = 0;
  std::atomic<int64_t> cut_short = 0;  // Cancelled or timed out.
  std::atomic<int64_t> outside_writes = 0;
};

// Makes random calls on every interface, and records them. An answer that the request alone rules
// out, such as a neighbour's error, fails the test at once.
class RecordingCaller {
 public:
  static constexpr int kMostOperationsPerAction = 32;

  // `pipelined` may be shared with other callers.
  RecordingCaller(const Daemon& daemon, Client& pipelined, Recording& recording, uint32_t number);

  void Act();

  // Reads every cell, without the daemon.
  void ReadFromOutside();

 private:
  // An Execute, and how it may end.
  struct Plan {
    int64_t id = 0;
    v1::ExecuteRequest request;
    std::string_view failure;  // The reason that it must fail with, if any.
    CallOptions options;       // With a timeout, it may also run out of time.
  };

  void ExecuteOne(Client& client);
  void ExecuteMany();
  void CancelUnary();
  void CancelPipeline();
  void StreamRows();
  void ReadInTransaction();
  void WriteInTransaction();
  absl::Status RunWriteTransaction(Transaction& transaction, int64_t id);
  absl::Status FinishWriteTransaction(Transaction& transaction, int64_t id);
  absl::Status RunStep(Transaction& transaction, int64_t id, Step step);
  void ReadInSession();
  void WriteInSession();
  absl::Status RunSessionTransaction(SqlSession& session, int64_t id, CallOptions options);
  absl::Status RunStep(SqlSession& session, int64_t id, Step step, CallOptions options);
  void WriteFromOutside();

  Plan PlanAny();
  Plan PlanRead();
  Plan PlanWrite();
  Step AnyRead();
  Step AnyUpdate();
  absl::Duration ShortTime();

  // Until it is settled, a write's fate is kRefused.
  int64_t Begin(Fate fate);
  void Settle(const Plan& plan, const absl::StatusOr<const v1::ExecuteResponse&>& response);
  void End(int64_t id, const absl::Status& status, bool may_be_cut_short);
  Operation& operation(int64_t id) { return recording_.operations[id]; }

  Client& pipelined_;
  Client unary_;
  const std::shared_ptr<grpc::Channel> channel_;
  Outsider outsider_;
  Recording& recording_;
  Dice dice_;
};

}  // namespace inkwell::test
