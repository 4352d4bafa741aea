// The .NET adapter's outbox tables, as plain SQLite makes them.
#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>

#include "base/sha256.h"
#include "tests/outbox/outbox_fixture.h"
#include "tests/support/outsider.h"

namespace inkwell::test {
namespace {

constexpr char kReceiptsVersion1[] =
    R"(CREATE TABLE "runs__receipts" ("sequence" INTEGER PRIMARY KEY AUTOINCREMENT,
         "id" TEXT NOT NULL UNIQUE, "kind" INTEGER NOT NULL CHECK ("kind" IN (1, 2)),
         "content" BLOB NOT NULL, "hash" TEXT NOT NULL) STRICT;
       CREATE INDEX "runs__receipts__outbox_cursor" ON "runs__receipts" ("kind", "sequence"))";
constexpr char kReceiptsVersion2[] =
    R"(ALTER TABLE "runs__receipts" ADD COLUMN "format" INTEGER NOT NULL DEFAULT 1)";

class DotnetOutboxTest : public DaemonTest {
 protected:
  void SetUp() override {
    DaemonTest::SetUp();
    Change(absl::StrCat(kReceiptsVersion1, ";", kReceiptsVersion2));
  }

  void Change(const std::string& sql) { Outsider(daemon.database()).Rows(sql); }

  static std::string Receipt(int sequence, std::string_view content, int kind = 1) {
    return absl::StrFormat(
        "REPLACE INTO runs__receipts VALUES (%d, '%s/v1/%032x', %d, x'%s', '%s', 2);", sequence,
        kind == 1 ? "direct" : "process", sequence, kind, absl::BytesToHexString(content),
        Sha256Hex(content));
  }

  absl::StatusOr<Lines> Read(uint64_t after = 0, uint32_t max_commits = 0, uint32_t max_bytes = 0) {
    v1::ReadDotnetOutboxRequest request;
    request.set_table(table);
    request.set_after_sequence(after);
    request.set_max_commits(max_commits);
    request.set_max_bytes(max_bytes);
    ABSL_ASSIGN_OR_RETURN(const auto page, client().ReadDotnetOutbox(request));
    Lines lines;
    for (const v1::DotnetCommit& commit : page.commits()) {
      EXPECT_EQ(commit.id(), absl::StrFormat("direct/v1/%032x", commit.sequence()));
      lines.push_back(absl::StrCat(commit.sequence(), ":", commit.content()));
    }
    return lines;
  }

  std::string table = "runs";
};

TEST_F(DotnetOutboxTest, DirectCommitsComeInOrderAndTransitionReceiptsNever) {
  Change(Receipt(7, R"({"b":"é"})") + Receipt(2, "{}") + Receipt(5, "[]", 2) + Receipt(9, "", 2));
  EXPECT_EQ(Read().value(), (Lines{"2:{}", R"(7:{"b":"é"})"}));
  EXPECT_EQ(Read(2).value(), Lines{R"(7:{"b":"é"})"});
  EXPECT_EQ(Read(7).value(), Lines{});
  EXPECT_EQ(Read(UINT64_MAX).value(), Lines{});
}

TEST_F(DotnetOutboxTest, APageHasAHundredCommitsUnlessAsked) {
  std::string sql = "BEGIN;";
  for (int sequence = 1; sequence <= 1001; ++sequence) sql += Receipt(sequence, "{}");
  Change(sql + "COMMIT");
  EXPECT_EQ(Read().value().size(), 100);
  EXPECT_EQ(Read(0, 1).value(), Lines{"1:{}"});
  EXPECT_EQ(Read(0, 1000).value().size(), 1000);
  EXPECT_THAT(Read(0, 1001), Fails(Code::kInvalidArgument, "INVALID_REQUEST"));
}

TEST_F(DotnetOutboxTest, APageStopsAtTheSizeLimitAndOneCommitPastItFailsTheCall) {
  Change(Receipt(1, "[1]") + Receipt(2, "[2]") + Receipt(3, "[3]") + Receipt(4, "[4,4,4]"));
  EXPECT_EQ(Read(0, 0, 6).value(), (Lines{"1:[1]", "2:[2]"}));
  EXPECT_THAT(Read(2, 0, 6), Fails(Code::kResourceExhausted, "RESPONSE_TOO_LARGE"));
  EXPECT_EQ(Read(3, 0, 7).value(), Lines{"4:[4,4,4]"});
  EXPECT_THAT(Read(0, 0, UINT32_MAX), Fails(Code::kResourceExhausted, "VALUE_TOO_LARGE"));
}

TEST_F(DotnetOutboxTest, TheSizeLimitIsSixteenMebibytesByDefault) {
  const std::string largest(16 << 20, '1');
  Change(Receipt(1, largest));
  EXPECT_TRUE(Read().value() == Lines{"1:" + largest});
  Change("UPDATE runs__receipts SET content = zeroblob((16 << 20) + 1)");
  EXPECT_THAT(Read(), Fails(Code::kResourceExhausted, "RESPONSE_TOO_LARGE"));
}

TEST_F(DotnetOutboxTest, ABadReceiptFailsTheWholeCall) {
  const std::string update = Receipt(2, "{}") + "UPDATE runs__receipts SET ";
  Change(Receipt(1, "{}"));
  for (const std::string& damage :
       {update + "content = x'5b5d' WHERE sequence = 2",
        update + "id = 'direct/v1/7' WHERE sequence = 2", Receipt(2, ""), Receipt(2, "\xff")}) {
    Change(damage);
    EXPECT_THAT(Read(), Fails(Code::kDataLoss, "CORRUPT")) << damage;
  }
  Change(update + "format = 1 WHERE sequence = 2");
  EXPECT_THAT(Read(), Fails(Code::kFailedPrecondition, "UNSUPPORTED_FORMAT"));
  EXPECT_EQ(Read(0, 1).value(), Lines{"1:{}"});
}

TEST_F(DotnetOutboxTest, TheTableMustExistAtVersionTwoAndItsNameStaysAName) {
  table = "a\" b";
  EXPECT_THAT(Read(), Fails(Code::kNotFound, "UNKNOWN_OUTBOX"));
  Change(Receipt(1, "{}") + R"(ALTER TABLE runs__receipts RENAME TO "a"" b__receipts")");
  EXPECT_EQ(Read().value(), Lines{"1:{}"});
  table = "runs";
  Change(absl::StrCat("DROP INDEX runs__receipts__outbox_cursor;", kReceiptsVersion1));
  EXPECT_THAT(Read(), Fails(Code::kFailedPrecondition, "UNSUPPORTED_FORMAT"));
}

}  // namespace
}  // namespace inkwell::test
