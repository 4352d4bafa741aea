#include "server/hrana/step_writers.h"

#include <absl/strings/str_cat.h>

#include <utility>

#include "server/hrana/json_output.h"

namespace inkwell::server::hrana {

void BeginResponse(Request::Kind kind, std::string& out) {
  absl::StrAppend(&out, R"({"type":"ok","response":{"type":")", NameOf(kind), "\"");
}

void AppendFailure(const absl::Status& status, std::string& out) {
  out += R"({"type":"error","error":)";
  AppendError(status, out);
  out += '}';
}

ResultWriter::ResultWriter(Request::Kind kind, std::string& out)
    : kind_(kind), out_(out), start_(out.size()) {
  BeginResponse(kind, out_);
  out_ += kind == Request::Kind::kBatch ? R"(,"result":{"step_results":[)" : R"(,"result":)";
}

void ResultWriter::NextStep() {
  if (!errors_.empty()) {
    out_ += ',';
    errors_ += ',';
  }
  start_of_step_ = out_.size();
}

void ResultWriter::Skip() {
  NextStep();
  out_ += "null";
  errors_ += "null";
}

void ResultWriter::Begin(size_t /*step*/, const v1::StatementResult& first_page) {
  NextStep();
  in_step_ = true;
  out_ += R"({"cols":)";
  AppendColumns(first_page.columns(), out_);
  out_ += R"(,"rows":[)";
}

void ResultWriter::AddRow(const v1::Row& row) {
  if (out_.back() != '[') out_ += ',';
  AppendRow(row, out_);
}

void ResultWriter::End(const v1::StatementResult& last_page) {
  in_step_ = false;
  out_ += "],";
  AppendCounts(last_page, out_);
  out_ += '}';
  errors_ += "null";
}

void ResultWriter::Fail(size_t /*step*/, const absl::Status& status) {
  if (!std::exchange(in_step_, false)) NextStep();
  out_.resize(start_of_step_);
  out_ += "null";
  AppendError(status, errors_);
  failure_ = status;
}

void ResultWriter::Finish() {
  if (kind_ == Request::Kind::kBatch) {
    return absl::StrAppend(&out_, R"(],"step_errors":[)", errors_, "]}}}");
  }
  if (failure_.ok() && kind_ == Request::Kind::kExecute) return void(out_ += "}}");
  out_.resize(start_);
  if (!failure_.ok()) return AppendFailure(failure_, out_);
  BeginResponse(kind_, out_);
  out_ += "}}";
}

void CursorWriter::Begin(size_t step, const v1::StatementResult& first_page) {
  absl::StrAppend(&out_, R"({"type":"step_begin","step":)", step, R"(,"cols":)");
  AppendColumns(first_page.columns(), out_);
  out_ += "}\n";
}

void CursorWriter::AddRow(const v1::Row& row) {
  out_ += R"({"type":"row","row":)";
  AppendRow(row, out_);
  out_ += "}\n";
}

void CursorWriter::End(const v1::StatementResult& last_page) {
  out_ += R"({"type":"step_end",)";
  AppendCounts(last_page, out_);
  out_ += "}\n";
}

void CursorWriter::Fail(size_t step, const absl::Status& status) {
  absl::StrAppend(&out_, R"({"type":"step_error","step":)", step, R"(,"error":)");
  AppendError(status, out_);
  out_ += "}\n";
}

}  // namespace inkwell::server::hrana
