#pragma once

#include <filesystem>

#include "tests/support/fixture.h"
#include "tests/support/outsider.h"

namespace inkwell::test {

using testing::HasSubstr;

MATCHER_P(ExitsSaying, text, "") {
  *result_listener << "exit " << arg.exit_code << ": " << arg.err;
  return arg.exit_code == 1 && arg.err.contains(text);
}

MATCHER(Succeeds, "") {
  *result_listener << "exit " << arg.exit_code << ": " << arg.err;
  return arg.exit_code == 0;
}

class MaintenanceTest : public DaemonTest {
 protected:
  void Fill(int megabytes) {
    Must(Counting("INSERT INTO item(body) SELECT zeroblob(100000) FROM n", megabytes * 10));
  }

  void AddOrphan() {
    Outsider(daemon.database())
        .Rows(
            "PRAGMA foreign_keys = OFF; CREATE TABLE child(item REFERENCES item); "
            "INSERT INTO child VALUES (7)");
  }

  // Leaves the daemon stopped, and nonsense where the rows of `item` start.
  void Damage() {
    const size_t page =
        std::stoul(Rows("SELECT rootpage FROM sqlite_schema WHERE name = 'item'").at(0));
    ASSERT_EQ(daemon.Stop(), 0);
    WriteFile(daemon.database(),
              ReadFile(daemon.database()).replace((page - 1) * 4096, 64, 64, 'x'));
  }

  const TempDirectory shelf;
  const std::string backup = shelf.File("backup.db");
};

}  // namespace inkwell::test
