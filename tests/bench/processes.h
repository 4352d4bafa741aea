// Callers that are processes of their own: this program again, with --caller.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/bench/sample.h"

namespace inkwell::bench {

// What one such process does.
struct CallerJob {
  std::string workload;  // Its name in the catalog.
  int scale = 1;
  bool on_postgres = false;
  std::string address;
};

// The processes share one Schedule, which starts once all of them have connected.
absl::StatusOr<Sample> RunOnProcesses(int count, Extent extent, const CallerJob& job);

// A caller's part in that.
class Turns {
 public:
  using Work = std::function<absl::Status(Schedule&, std::vector<Clock::duration>&)>;

  explicit Turns(std::string board_path) : board_path_(std::move(board_path)) {}

  // Call it once, when connected.
  absl::Status Take(const Work& work) const;

 private:
  std::string board_path_;
};

}  // namespace inkwell::bench
