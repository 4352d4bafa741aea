// --memory-limit, and what follows from it.
#include <map>
#include <thread>

#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

using testing::IsSupersetOf;
using testing::Pair;

class MemoryLimitTest : public DaemonTest {
 protected:
  std::map<std::string, std::string> FlagsInEffect() {
    std::map<std::string, std::string> flags;
    const v1::GetStatusResponse status = client().GetStatus().value();
    for (const v1::Setting& flag : status.settings()) flags[flag.name()] = flag.value();
    return flags;
  }
};

TEST_F(MemoryLimitTest, TheOtherLimitsFollowUnlessTheyAreGiven) {
  Restart({"--memory-limit=256MiB", "--max-snapshots=50"});
  EXPECT_THAT(FlagsInEffect(),
              IsSupersetOf({Pair("max-call-memory", "54MiB"), Pair("max-sql-memory", "41MiB"),
                            Pair("max-request-size", "13MiB"), Pair("max-calls", "877"),
                            Pair("max-snapshots", "50")}));
  EXPECT_THAT(Try("SELECT length(?1)", Blob(std::string(14 << 20, 'x'))),
              Fails(Code::kResourceExhausted, "REQUEST_TOO_LARGE"));
}

// Parsed, these would take several times the memory that calls have.
TEST_F(MemoryLimitTest, LargeBatchesFromManyClientsWaitTheirTurn) {
  constexpr int kClients = 9;
  constexpr int kRows = 40'000;
  Restart({"--memory-limit=128MiB"});
  Must("CREATE TABLE reading(a, b, c, d)");
  v1::Statement insert = Sql("INSERT INTO reading VALUES (?1, ?2, ?3, ?4)");
  for (int i = 0; i < kRows; ++i) AddPart(insert, BatchRow(i, 1, 2, 3));
  {
    std::vector<std::jthread> senders;
    senders.reserve(kClients);
    for (int i = 0; i < kClients; ++i) {
      senders.emplace_back([&, pipelined = i % 2 == 0] {
        Client own({.address = daemon.address(), .use_pipeline = pipelined});
        EXPECT_OK(own.Execute(insert, {.timeout = absl::Minutes(5)}));
      });
    }
  }
  EXPECT_EQ(Rows("SELECT count(*) FROM reading"), Lines{absl::StrCat(kClients * kRows)});
}

}  // namespace
}  // namespace inkwell::test
