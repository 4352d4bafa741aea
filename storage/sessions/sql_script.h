#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string_view>

#include "inkwell/v1/sql.pb.h"
#include "storage/sql/cursor.h"
#include "storage/sqlite/control.h"
#include "storage/sqlite/request_counters.h"

namespace inkwell::storage {

// The progress of one request of a SQL session: which statement is next, and the response so far.
// A statement may be tried several times, and shows in the state only after MoveOn. One thread at a
// time.
class SqlScript {
 public:
  // The messages must outlive it.
  SqlScript(const v1::SqlRequest& request, v1::SqlResponse& response, const Settings& settings);

  const v1::SqlRequest& request() const { return request_; }
  v1::SqlState& state() const { return *response_.mutable_state(); }

  // Whether the request asks for more rows of a statement that an earlier one began.
  bool in_result() const { return state().in_result(); }

  // Finds the next statement. False at the end, after a failure, and once the response is full.
  bool Ready();

  // These are about the statement that Ready found.
  const Control& control() const { return control_; }
  std::string_view text() const { return text_; }
  const v1::Statement& whole() const { return request_.statements(state().next_statement()); }
  absl::StatusOr<Source> Compile(Connection& connection) const;
  // The statement with just the values that it takes: the request's own, or else `copy`.
  absl::StatusOr<const v1::Statement*> Bind(const Source& source, bool must_copy,
                                            v1::Statement& copy);
  // For a Control::is_setting: does what it asks, and moves on.
  void RunSetting();

  // Where the rows of this try go. Those of an earlier try are dropped.
  v1::StatementResult& BeginResult();
  // About how many more bytes of rows the response should take.
  size_t room() const;
  size_t kept_bytes() const { return kept_bytes_; }
  void NoteTry(size_t bytes, std::optional<RequestCounters::Values> counters_if_finished);

  // The statement has succeeded, or has begun to give rows that fill the response.
  void MoveOn();
  // The rows that in_result asked for have been added.
  void KeepRows();
  void DropResults();
  void Fail(const absl::Status& status);
  bool failed() const { return response_.has_error(); }

  // Call it last.
  void Conclude();

 private:
  struct Try {
    size_t bytes = 0;
    std::optional<RequestCounters::Values> counters;
  };

  absl::StatusOr<bool> FindStatement();
  absl::Status CheckValuesFit() const;
  void Advance(size_t text_size, int args);

  const v1::SqlRequest& request_;
  v1::SqlResponse& response_;
  const Settings& settings_;

  bool found_ = false;
  std::string_view text_;
  bool is_last_ = false;  // Of its whole().
  Control control_;
  int args_taken_ = 0;
  std::optional<Try> try_;

  int kept_results_ = 0;
  size_t kept_bytes_ = 0;
};

}  // namespace inkwell::storage
