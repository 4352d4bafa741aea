#include "storage/sql/slow_log.h"

#include <absl/strings/str_cat.h>
#include <spdlog/spdlog.h>

#include <ctime>

#include "base/error.h"
#include "base/text.h"
#include "storage/sqlite/shown_sql.h"

namespace inkwell::storage {
namespace {

StatementTotal& TotalOf(const Statement& statement) {
  StatementTotal*& total = statement.total();
  if (total == nullptr) total = &StatementTotal::For(statement.sql());
  return *total;
}

}  // namespace

SlowStatementTimer::SlowStatementTimer(const Settings& settings, std::string_view template_name,
                                       const Statement& statement)
    : threshold_(settings.slow_statement),
      template_name_(template_name),
      sql_(statement.sql()),
      total_(TotalOf(statement)),
      precise_(total_.wants_precise_time()),
      running_since_(Now()) {}

SlowStatementTimer::~SlowStatementTimer() {
  Pause();
  total_.AddRun(elapsed_, failure_.ok() ? std::optional(rows_) : std::nullopt);
  if (elapsed_ < threshold_) return;
  spdlog::warn("slow statement ({} ms{}): {}", elapsed_ / std::chrono::milliseconds(1),
               failure_.ok() ? "" : absl::StrCat(", ", ToError(failure_).reason()),
               Printable(template_name_.empty() ? WithoutLiterals(sql_)
                                                : absl::StrCat("template ", template_name_)));
}

void SlowStatementTimer::Pause() {
  if (running_since_) elapsed_ += Now() - *running_since_;
  running_since_.reset();
}

void SlowStatementTimer::Resume() {
  if (!running_since_) running_since_ = Now();
}

// The coarse clock is right to a few milliseconds, and only a load from memory, where the precise
// one asks the hardware.
Duration SlowStatementTimer::Now() const {
  timespec now{};
  clock_gettime(precise_ ? CLOCK_MONOTONIC : CLOCK_MONOTONIC_COARSE, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

}  // namespace inkwell::storage
