#pragma once

#include "server/calls/call.h"

namespace inkwell::server {

// Work that a call gives to the engine, and hears of again on its loop.
class CallJob : public storage::Job {
 public:
  // For Engine::Submit. The call is held until OnFinished has run.
  storage::Job* HandOver() {
    hold_ = Call::Hold(call_);
    return this;
  }

  void Finish(absl::Status status) override {
    status_ = std::move(status);
    call_.loop().Post([this] {
      const Call::Hold hold = std::move(hold_);
      OnFinished(std::exchange(status_, {}));
    });
  }

  storage::JobDescription Describe() const override { return call_.DescribeJob(); }

 protected:
  explicit CallJob(Call& call) : call_(call) {}

  Call& call() const { return call_; }

  // On the loop's thread. It may hand the job over again, or destroy it.
  virtual void OnFinished(const absl::Status& status) = 0;

 private:
  Call& call_;
  Call::Hold hold_;
  absl::Status status_;
};

}  // namespace inkwell::server
