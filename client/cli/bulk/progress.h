#pragma once

#include <absl/strings/str_cat.h>
#include <unistd.h>

#include <chrono>
#include <iostream>
#include <optional>

#include "base/text.h"

namespace inkwell::cli {

// One line on standard error, if that is a terminal. It is wiped at the end.
class Progress {
 public:
  ~Progress() {
    if (shown_) std::cerr << kWipe;
  }

  void Show(std::string_view table, uint64_t rows, std::optional<double> fraction = std::nullopt) {
    if (!on_terminal_ || Clock::now() < next_) return;
    next_ = Clock::now() + kInterval;
    shown_ = true;
    std::cerr << absl::StrCat(
        kWipe, Printable(Excerpt(table, 40)), ": ", rows, " rows",
        fraction ? absl::StrCat(", ", static_cast<int>(*fraction * 100), "%") : "");
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr char kWipe[] = "\r\x1b[K";
  static constexpr std::chrono::milliseconds kInterval{200};

  const bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  Clock::time_point next_;
  bool shown_ = false;
};

}  // namespace inkwell::cli
