#pragma once

#include <poll.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "tests/support/fixture.h"

namespace inkwell::test {

// `inkwell shell` on a terminal of its own.
class Terminal {
 public:
  Terminal(const std::string& address, const std::string& history) {
    winsize size{.ws_row = 50, .ws_col = 250};
    pid_ = forkpty(&master_, nullptr, nullptr, &size);
    if (pid_ != 0) return;
    const char* const environment[] = {"TERM=vt100", nullptr};
    execle(kCommandProgram, "inkwell", "shell", "--address", address.c_str(), "--history",
           history.c_str(), nullptr, environment);
    _exit(127);
  }
  ~Terminal() {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
    close(master_);
  }

  void Type(std::string_view keys) {
    EXPECT_EQ(write(master_, keys.data(), keys.size()), std::ssize(keys));
  }

  // Waits for `text`, and gives what was shown up to it. `nudge` is typed while nothing comes.
  std::string Await(std::string_view text, std::string_view nudge = "") {
    while (!screen_.contains(text)) {
      pollfd ready{master_, POLLIN, 0};
      const bool quiet = poll(&ready, 1, nudge.empty() ? 60'000 : 200) == 0;
      if (quiet && !nudge.empty()) {
        Type(nudge);
        continue;
      }
      char bytes[4096];
      const ssize_t size = quiet ? 0 : read(master_, bytes, sizeof bytes);
      if (size <= 0) {
        ADD_FAILURE() << "never saw " << text << " in:\n" << screen_;
        return "";
      }
      screen_.append(bytes, size);
    }
    const size_t end = screen_.find(text) + text.size();
    std::string shown = screen_.substr(0, end);
    screen_.erase(0, end);
    return shown;
  }

  // Gives what is shown up to the next prompt, with that.
  std::string AwaitPrompt() {
    const std::string shown = Await("\ninkwell");
    return shown + Await(" ");
  }

  std::string Enter(const std::string& line) {
    Type(line + "\n");
    return AwaitPrompt();
  }

 private:
  int master_ = -1;
  pid_t pid_;
  std::string screen_;
};

}  // namespace inkwell::test
