// The ways in which the outcomes of steps are written into a response.
#pragma once

#include <absl/status/status.h>

#include <string>

#include "inkwell/v1/statement.pb.h"
#include "server/hrana/request.h"

namespace inkwell::server::hrana {

// It is told of each step in turn: Skip; or Begin, any rows and End; or Fail, in place of Begin or
// of End.
class StepWriter {
 public:
  virtual ~StepWriter() = default;

  virtual void Skip() = 0;
  virtual void Begin(size_t step, const v1::StatementResult& first_page) = 0;
  virtual void AddRow(const v1::Row& row) = 0;
  virtual void End(const v1::StatementResult& last_page) = 0;
  virtual void Fail(size_t step, const absl::Status& status) = 0;
};

// The start of one of a pipeline's results that has succeeded, which "}}" ends.
void BeginResponse(Request::Kind kind, std::string& out);
void AppendFailure(const absl::Status& status, std::string& out);

// Writes the result of an execute, a batch or a sequence in a pipeline.
class ResultWriter final : public StepWriter {
 public:
  ResultWriter(Request::Kind kind, std::string& out);

  void Skip() override;
  void Begin(size_t step, const v1::StatementResult& first_page) override;
  void AddRow(const v1::Row& row) override;
  void End(const v1::StatementResult& last_page) override;
  void Fail(size_t step, const absl::Status& status) override;

  void Finish();
  // What it holds beside `out`.
  size_t held_bytes() const { return errors_.size(); }

 private:
  void NextStep();

  const Request::Kind kind_;
  std::string& out_;
  const size_t start_;
  size_t start_of_step_ = 0;
  bool in_step_ = false;
  std::string errors_;  // One for each step so far.
  absl::Status failure_;
};

// Writes the lines of a cursor. `out` may be emptied at any time.
class CursorWriter final : public StepWriter {
 public:
  explicit CursorWriter(std::string& out) : out_(out) {}

  void Skip() override {}
  void Begin(size_t step, const v1::StatementResult& first_page) override;
  void AddRow(const v1::Row& row) override;
  void End(const v1::StatementResult& last_page) override;
  void Fail(size_t step, const absl::Status& status) override;

 private:
  std::string& out_;
};

}  // namespace inkwell::server::hrana
