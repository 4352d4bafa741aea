#include "tests/bench/processes.h"

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "tests/support/process.h"
#include "tests/support/temp_directory.h"

namespace inkwell::bench {
namespace {

// Memory that the processes share.
struct Board {
  static constexpr size_t kMostOperations = 64 << 20;

  Schedule schedule;
  std::atomic<size_t> latency_count;
  Clock::duration latencies[kMostOperations];
};

struct Unmap {
  void operator()(Board* board) const { munmap(board, sizeof(Board)); }
};

absl::StatusOr<std::unique_ptr<Board, Unmap>> MapBoard(const std::string& path) {
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0 || ftruncate(file, sizeof(Board)) != 0) return absl::ErrnoToStatus(errno, path);
  void* memory = mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  if (memory == MAP_FAILED) return absl::ErrnoToStatus(errno, path);
  return std::unique_ptr<Board, Unmap>(static_cast<Board*>(memory));
}

}  // namespace

absl::StatusOr<Sample> RunOnProcesses(int count, Extent extent, const CallerJob& job) {
  using test::Process;
  const test::TempDirectory directory;
  const std::string board_path = directory.File("board");
  ABSL_ASSIGN_OR_RETURN(const auto board, MapBoard(board_path));
  const test::Command command{{std::filesystem::read_symlink("/proc/self/exe"), "--caller",
                               job.workload, absl::StrCat(job.scale),
                               job.on_postgres ? "postgres" : "inkwell", job.address, board_path}};
  std::vector<std::unique_ptr<Process>> callers(count);
  for (auto& caller : callers) {
    ABSL_ASSIGN_OR_RETURN(caller, Process::Spawn(command));
    ABSL_RETURN_IF_ERROR(caller->AwaitOutput(Process::kStdout, "ready"));
  }
  new (&board->schedule) Schedule(extent);
  for (const auto& caller : callers) ABSL_RETURN_IF_ERROR(caller->Write("\n"));
  for (const auto& caller : callers) {
    ABSL_RETURN_IF_ERROR(caller->AwaitOutput(Process::kStdout, "done"));
  }
  return board->schedule.Summarise({board->latencies, board->latencies + board->latency_count});
}

absl::Status Turns::Take(const Work& work) const {
  ABSL_ASSIGN_OR_RETURN(const auto board, MapBoard(board_path_));
  std::cout << "ready\n" << std::flush;
  std::cin.get();
  std::vector<Clock::duration> latencies;
  ABSL_RETURN_IF_ERROR(work(board->schedule, latencies));
  const size_t first = board->latency_count.fetch_add(latencies.size());
  if (first + latencies.size() > Board::kMostOperations) {
    return absl::OutOfRangeError("the run is too long");
  }
  std::ranges::copy(latencies, board->latencies + first);
  std::cout << "done\n" << std::flush;
  std::cin.get();  // Its exit would take time from those that are still at work.
  return absl::OkStatus();
}

}  // namespace inkwell::bench
