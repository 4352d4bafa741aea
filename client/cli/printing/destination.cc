#include "client/cli/printing/destination.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace inkwell::cli {
namespace {

constexpr ErrorKind kOutputFailed{absl::StatusCode::kDataLoss, "OUTPUT_FAILED"};
constexpr char kPagerCommand[] =
    R"(eval "${PAGER:-$(command -v less || command -v more || echo cat)}")";

// A process has one standard output.
struct Destination {
  std::FILE* file = stdout;
  bool on_terminal = isatty(STDOUT_FILENO) != 0;
  std::FILE* pager = nullptr;
  std::optional<std::string> held;  // Until it is known whether a pager is needed.
  int64_t lines_left = 0;
} destination;

absl::Status StatusOfWrite(bool written) {
  if (written) return absl::OkStatus();
  return kOutputFailed("cannot write to ",
                       destination.file == stdout ? "standard output: " : "the file: ",
                       std::strerror(errno), "; any changes to the database were made");
}

}  // namespace

absl::Status WriteStdout(std::string_view text) {
  if (destination.held) {
    *destination.held += text;
    destination.lines_left -= std::ranges::count(text, '\n');
    if (destination.lines_left > 0) return absl::OkStatus();
    destination.pager = popen(kPagerCommand, "we");  // NOLINT(bugprone-command-processor)
    return WriteStdout(*std::exchange(destination.held, std::nullopt));
  }
  std::FILE* const file = destination.pager != nullptr ? destination.pager : destination.file;
  return StatusOfWrite(fwrite_unlocked(text.data(), 1, text.size(), file) == text.size());
}

absl::Status WriteLines(std::string_view text) {
  if (!destination.on_terminal) return WriteStdout(text);
  const auto add = [](std::string* out, std::string_view line) { *out += Printable(line); };
  return WriteStdout(absl::StrJoin(absl::StrSplit(text, '\n'), "\n", add));
}

absl::Status FlushStdout() { return StatusOfWrite(std::fflush(destination.file) == 0); }

absl::Status RedirectStdout(const std::string& path) {
  std::FILE* const file = path.empty() ? stdout : std::fopen(path.c_str(), "we");
  if (file == nullptr) return absl::ErrnoToStatus(errno, absl::StrCat("cannot write to ", path));
  const absl::Status closed =
      StatusOfWrite(destination.file == stdout || std::fclose(destination.file) == 0);
  destination.file = file;
  destination.on_terminal = isatty(fileno(file)) != 0;
  return closed;
}

std::optional<ScreenSize> SizeOfScreen() {
  winsize size{};
  if (ioctl(fileno(destination.file), TIOCGWINSZ, &size) != 0 || size.ws_row == 0)
    return std::nullopt;
  return ScreenSize{size.ws_row, size.ws_col};
}

Paging::Paging() {
  const std::optional<ScreenSize> screen = SizeOfScreen();
  if (!screen) return;
  std::signal(SIGPIPE, SIG_IGN);
  destination.held.emplace();
  destination.lines_left = static_cast<int64_t>(screen->lines);
}

Paging::~Paging() {
  if (destination.pager != nullptr) pclose(std::exchange(destination.pager, nullptr));
  if (destination.held) WriteStdout(*std::exchange(destination.held, std::nullopt)).IgnoreError();
}

bool Paging::was_quit() const {
  return destination.pager != nullptr && std::ferror(destination.pager) != 0;
}

}  // namespace inkwell::cli
