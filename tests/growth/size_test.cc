// The work of point operations and of a start, in a small database and then in a large one.
#include <absl/strings/str_format.h>
#include <absl/strings/substitute.h>
#include <absl/time/clock.h>

#include <random>

#include "tests/growth/figures.h"
#include "tests/growth/workload.h"
#include "tests/support/metrics_page.h"
#include "tests/support/outsider.h"
#include "tests/support/process_usage.h"
#include "tests/support/trial.h"

namespace inkwell::test {
namespace {

constexpr int64_t kPage = 4 * kKiB;

struct Size {
  int64_t receipts = 0;  // And as many envelopes.
  int64_t others = 0;    // Of each other kind of record.
  int64_t bytes = 0;     // Blobs make up what the records leave.
};

struct Cost {
  std::string name;
  int64_t bytes_read;
  absl::Duration time;
};

std::string NumberedKey(int64_t number) { return absl::StrFormat("k%09d", number); }

// The first row of `table` that meets `model`, which the daemon wrote for key 0, is copied for
// every number `x` and its key `k`.
struct Copy {
  const char* table;
  const char* model;
  std::string columns;
  int64_t Size::* count = &Size::others;
};

std::vector<Copy> Copies() {
  const std::string deal =
      ", k, price, __cohesive_version, __cohesive_token, __cohesive_graph, __cohesive_shape";
  return {
      {"__cohesive_storage_commits_v1", "kind = 'receipt'",
       "target, \"partition\", k, kind, replace(payload, id, k), token", &Size::receipts},
      {"__inkwell_outbox_emissions", "true", "k, write_digest, token, committed_at_ms",
       &Size::receipts},
      {"__inkwell_outbox", "sequence = 1",
       "NULL, CAST(replace(entry, 'k000000000', k) AS BLOB), committed_at_ms", &Size::receipts},
      {"item", "true", "NULL, k, body"},
      {"__inkwell_idempotency", "true", "NULL, k, stored_at_ms, request_hash, response"},
      {"__cohesive_storage_commits_v1", "kind = 'item'",
       "target, \"partition\", k, kind, payload, token"},
      {"__inkwell_transitions", "true",
       "NULL, entity, replace(occurrence, 'k000000000', k), hash, receipt"},
      {"__inkwell_creations", "true", "entity, k, x"},
      {"deal", "true", "desk" + deal},
      {"few_desks", "true", "'desk-' || (x % 4)" + deal},
      {"many_desks", "true", "k" + deal},
  };
}

class SizeTest : public DaemonTest {
 protected:
  void SetUp() override {
    DaemonTest::SetUp();
    ASSERT_OK(client().RegisterEntity(DealType("deal", "")));
    ASSERT_OK(client().RegisterEntity(DealType("few_desks", "desk")));
    ASSERT_OK(client().RegisterEntity(DealType("many_desks", "desk")));
    Must("CREATE INDEX many_desks_by_id ON many_desks (id)");
    Must("CREATE TABLE ballast (body BLOB)");
    const std::string key = NumberedKey(0);
    ASSERT_OK(client().Execute(KeyedInsert(key)));
    ASSERT_OK(client().Commit(Booking(key)));
    ASSERT_OK(client().CommitTransition(Opening("deal", key)));
    ASSERT_OK(client().UpsertEntity("few_desks", AnnouncedDeal(key)));
    ASSERT_OK(client().UpsertEntity("many_desks", Put(Deal(key))));
  }

  // With plain SQLite while the daemon is stopped: ten million calls would take too long.
  void GrowTo(Size size) {
    ASSERT_EQ(daemon.Stop(), 0);
    const absl::Time start = absl::Now();
    Outsider file(daemon.database());
    file.Rows("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
    for (int i = 0; const Copy& copy : Copies()) {
      // The model has a table of its own, or SQLite would first write all copies to a temporary
      // one.
      file.Rows(absl::Substitute(
          "CREATE TABLE IF NOT EXISTS model_$0 AS SELECT * FROM $1 WHERE $2 LIMIT 1;"
          "WITH RECURSIVE n(x) AS (SELECT $4 + 1 UNION ALL SELECT x + 1 FROM n WHERE x < $5) "
          "INSERT INTO $1 SELECT $3 FROM (SELECT x, format('k%09d', x) AS k FROM n) "
          "CROSS JOIN model_$0",
          i++, copy.table, copy.model, copy.columns, size_.*copy.count, size.*copy.count));
    }
    if (const int64_t missing = size.bytes - FileBytes(); missing > 0) {
      file.Rows(
          Counting("INSERT INTO ballast SELECT zeroblob(1 << 20) FROM n", missing / kMiB + 1));
    }
    // As in a file that the daemon has never seen, which makes for the most costly start.
    file.Rows("DROP TABLE IF EXISTS sqlite_stat1; PRAGMA journal_mode = WAL");
    size_ = size;
    ReportCount("filled",
                absl::StrFormat(
                    "%d bytes; %d receipts and as many envelopes; %d of each other record; in %v",
                    FileBytes(), size.receipts, size.others, absl::Now() - start));
  }

  // Up to the first write, which waits for the chores of a start.
  Cost Start(std::string name) {
    daemon.Stop();
    const absl::Time start = absl::Now();
    Restart({"--metrics-address", "127.0.0.1:0"});
    Must("DELETE FROM item WHERE id = 0");
    return {std::move(name), BytesRead(daemon), absl::Now() - start};
  }

  // The median of several runs, which leaves out whatever a checkpoint read beside one of them.
  // Each has new keys, and follows a write by another process, which empties the daemon's caches.
  Cost Measure(std::string name, const std::function<void()>& operation) {
    SCOPED_TRACE(name);
    Outsider file(daemon.database());
    file.Rows("PRAGMA synchronous = OFF");
    std::vector<int64_t> bytes;
    std::vector<absl::Duration> times;
    for (int run = 0; run < QuickOrLong(5, 51); ++run) {
      old_key_ = NumberedKey(Between(1, size_.others));
      old_receipt_ = NumberedKey(Between(1, size_.receipts));
      new_key_ = absl::StrCat(old_key_, "+", ++runs_);
      cursor_ = Between(size_.receipts / 2, size_.receipts - 1000);
      file.Rows(absl::StrCat("PRAGMA user_version = ", runs_));
      const int64_t before = BytesRead(daemon);
      const absl::Time start = absl::Now();
      operation();
      times.push_back(absl::Now() - start);
      bytes.push_back(BytesRead(daemon) - before);
    }
    return {std::move(name), Median(bytes), Median(times)};
  }

  std::vector<Cost> MeasureOperations() {
    std::vector<Cost> costs;
    const auto add = [&](std::string name, const std::function<void()>& operation) {
      costs.push_back(Measure(std::move(name), operation));
    };
    add("read", [&] { EXPECT_EQ(Rows("SELECT * FROM item WHERE tag = ?1", old_key_).size(), 1); });
    add("insert", [&] { MustExecute(InsertTag(new_key_)); });
    add("keyed write", [&] { EXPECT_OK(client().Execute(KeyedInsert(new_key_))); });
    add("Commit", [&] {
      EXPECT_EQ(client().Commit(Booking(new_key_)).value().disposition(),
                v1::DISPOSITION_COMMITTED);
    });
    add("Reconcile", [&] {
      EXPECT_EQ(client().Reconcile(ReceiptAddress(old_receipt_)).value().disposition(),
                v1::DISPOSITION_REPLAYED);
    });
    add("GetItem", [&] { EXPECT_TRUE(client().GetItem(ItemAddress(old_key_)).value()); });
    add("GetEntity", [&] {
      EXPECT_TRUE(client().GetEntity(EntityAt("many_desks", old_key_, old_key_)).value());
    });
    add("upsert with an envelope",
        [&] { EXPECT_OK(client().UpsertEntity("deal", AnnouncedDeal(new_key_))); });
    add("ListEntities", [&] {
      EXPECT_EQ(client().ListEntities(EntitiesIn("few_desks", "desk-1")).value().entities_size(),
                100);
    });
    for (const std::string type : {"deal", "few_desks", "many_desks"}) {
      add("GetEntity by id alone, " + type,
          [&] { EXPECT_TRUE(client().GetEntity(EntityAt(type, old_key_)).value()); });
      add("creating Transition, " + type, [&] {
        EXPECT_EQ(client().CommitTransition(Opening(type, new_key_)).value().disposition(),
                  v1::TRANSITION_DISPOSITION_COMMITTED);
      });
    }
    add("ReadOutbox",
        [&] { EXPECT_EQ(client().ReadOutbox(EntriesAfter(cursor_)).value().entries_size(), 100); });
    add("Subscribe", [&] {
      v1::SubscribeResponse page;
      EXPECT_TRUE(client().Subscribe(AfterCursor(cursor_))->Read(page));
      EXPECT_EQ(page.entries_size(), 1000);
    });
    add("Acknowledge", [&] { EXPECT_OK(client().Acknowledge(CursorAt(new_key_, cursor_))); });
    add("ListConsumers", [&] { EXPECT_OK(client().ListConsumers()); });
    add("PruneOutbox", [&] {
      ++pruned_;
      EXPECT_EQ(client().PruneOutbox(PruningThrough(pruned_)).value().pruned_through(), pruned_);
    });
    add("GetStatus", [&] { EXPECT_OK(client().GetStatus()); });
    add("metrics", [&] { EXPECT_THAT(ScrapeMetrics(daemon).at(0), testing::HasSubstr("200")); });
    return costs;
  }

  struct Survey {
    Cost first_start;
    std::vector<Cost> operations;
    int64_t peak_memory;
    Cost later_start;
  };
  Survey TakeSurvey() {
    return {Start("first start"), MeasureOperations(), PeakResidentBytes(daemon),
            Start("later start")};
  }

 private:
  int64_t FileBytes() const {
    return static_cast<int64_t>(std::filesystem::file_size(daemon.database()));
  }
  int64_t Between(int64_t low, int64_t high) {
    return std::uniform_int_distribution(low, high)(random_);
  }

  std::mt19937 random_{TrialSeed()};
  Size size_;
  int runs_ = 0;
  uint64_t pruned_ = 0;
  std::string old_key_, old_receipt_, new_key_;
  uint64_t cursor_ = 0;
};

void ExpectFlat(const Cost& small, const Cost& large, int64_t factor, int64_t slack) {
  ReportCount(small.name,
              absl::StrFormat("%d KiB read in %v, then %d KiB in %v", small.bytes_read / kKiB,
                              small.time, large.bytes_read / kKiB, large.time));
  EXPECT_LE(large.bytes_read, factor * small.bytes_read + slack) << small.name;
}

TEST_F(SizeTest, PointOperationsStartsAndMemoryDoNotGrowWithTheData) {
  ASSERT_NO_FATAL_FAILURE(GrowTo({.receipts = 4000, .others = 4000, .bytes = 16 * kMiB}));
  const Survey small = TakeSurvey();
  ASSERT_NO_FATAL_FAILURE(
      GrowTo(QuickOrLong(Size{40'000, 20'000}, Size{10'000'000, 1'000'000, 10'000'000'000})));
  const Survey large = TakeSurvey();

  // The trees get deeper, and a read that is not brief starts again on another connection.
  for (size_t i = 0; i < small.operations.size(); ++i) {
    ExpectFlat(small.operations[i], large.operations[i], 3, 16 * kPage);
  }
  // A table of few rows is counted exactly, and the long form's blobs fill more leaves.
  ExpectFlat(small.first_start, large.first_start, 1, QuickOrLong(1, 3) * kMiB);
  ExpectFlat(small.later_start, large.later_start, 1, kMiB);
  ReportCount("peak resident KiB",
              absl::StrCat(small.peak_memory / kKiB, ", then ", large.peak_memory / kKiB));
  if (MemoryIsMeasurable()) {
    EXPECT_LE(large.peak_memory, small.peak_memory + 12 * kMiB);
  }
}

}  // namespace
}  // namespace inkwell::test
