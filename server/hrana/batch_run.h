#pragma once

#include <absl/status/statusor.h>

#include <vector>

#include "inkwell/v1/pipeline.pb.h"
#include "server/hrana/session.h"
#include "server/hrana/step_writers.h"

namespace inkwell::server::hrana {

// Turns the steps of a request into the calls of a SQL session, and their replies into outcomes.
//
// A SqlRequest stops at its first failure. So steps that would all run if none failed travel as one
// chain, and a whole transaction takes the writer once.
class BatchRun {
 public:
  BatchRun(const Request& request, Session& session, StepWriter& writer);

  bool done() const { return outcomes_.size() == request_.steps.size(); }

  // The call to make next. It is null if this has only settled a step without one. While `room`
  // is a failure, steps that would give a result get that and do not run.
  const v1::Call* Next(const absl::Status& room);
  // While `room` is a failure, a read that ends the reply gets that in place of its rows.
  void Take(const v1::Reply& reply, const absl::Status& room);
  // In place of Take, if the call has not run.
  void Refuse(const absl::Status& failure);

 private:
  enum class Outcome : char { kOk, kError, kSkipped };

  bool Holds(const Condition& condition, bool autocommit) const;
  absl::StatusOr<const SqlText*> RunnableSql(const Step& step, const absl::Status& room) const;
  void BuildChain(const absl::Status& room);
  void AddPage(const v1::StatementResult& page, bool last);
  void EndChain(size_t settled, const absl::Status& failure);
  void SucceedWithoutResult();
  void Fail(const absl::Status& status);
  size_t position() const { return outcomes_.size() - chain_start_; }

  const Request& request_;
  Session& session_;
  StepWriter& writer_;
  std::vector<Outcome> outcomes_;  // Of the steps that are settled.

  v1::Call call_;
  size_t chain_start_ = 0;
  std::vector<const SqlText*> chain_;
  bool in_result_ = false;
};

}  // namespace inkwell::server::hrana
