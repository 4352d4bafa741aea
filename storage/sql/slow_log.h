#pragma once

#include <absl/status/status.h>

#include <optional>
#include <string_view>

#include "storage/settings.h"
#include "storage/sqlite/statement.h"
#include "storage/sqlite/statement_totals.h"

namespace inkwell::storage {

// Times one execution of a statement. At the end it adds that to the statement's total, and logs it
// if it took Settings::slow_statement: the template's name if there is one, and else the SQL
// without its literals and comments.
class SlowStatementTimer {
 public:
  // The name and the statement must outlive it.
  SlowStatementTimer(const Settings& settings, std::string_view template_name,
                     const Statement& statement);
  SlowStatementTimer(const SlowStatementTimer&) = delete;
  ~SlowStatementTimer();

  // Around the time in which rows wait for their caller.
  void Pause();
  void Resume();

  // Those that a read has returned or a write has changed.
  void set_rows(uint64_t rows) { rows_ = rows; }

  // Only its reason is logged, since the message may quote a value.
  void NoteFailure(const absl::Status& failure) { failure_ = failure; }

 private:
  Duration Now() const;

  const Duration threshold_;
  const std::string_view template_name_;
  const std::string_view sql_;
  StatementTotal& total_;
  const bool precise_;
  uint64_t rows_ = 0;
  absl::Status failure_;
  Duration elapsed_{};
  std::optional<Duration> running_since_;
};

}  // namespace inkwell::storage
