// A cancel that comes between a write's work and its answer. Only the engine itself can be held at
// those moments.
#include <absl/synchronization/notification.h>

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "storage/engine/engine.h"
#include "tests/support/fixture.h"
#include "tests/support/outsider.h"

namespace inkwell::test {
namespace {

// Inserts its name, and then, the first time, calls `then`.
class NamedInsert final : public storage::Job {
 public:
  explicit NamedInsert(std::string name, std::function<void()> then = nullptr)
      : name_(std::move(name)), then_(std::move(then)) {}

  absl::Status Run(storage::Connection& connection) override {
    ABSL_RETURN_IF_ERROR(connection.Run("INSERT INTO t VALUES (?1)", {name_}).status());
    if (const auto then = std::exchange(then_, nullptr)) then();
    return absl::OkStatus();
  }
  void Finish(absl::Status status) override {
    status_ = std::move(status);
    finished_.Notify();
  }
  storage::JobDescription Describe() const override { return {.method = name_}; }

  absl::Status Await() {
    finished_.WaitForNotification();
    return status_;
  }

 private:
  const std::string name_;
  std::function<void()> then_;
  absl::Status status_;
  absl::Notification finished_;
};

class LateCancelTest : public testing::Test {
 protected:
  void Open(storage::WriterListeners listeners = {}) {
    Outsider(path_).Rows("CREATE TABLE t(name)");
    engine = storage::Engine::Open(path_, {}, std::move(listeners)).value();
  }

  absl::Status Cancel(std::string_view name) {
    for (const storage::Activity& activity : engine->ListActivity().activities) {
      if (activity.description.method == name) return engine->Cancel(activity.id);
    }
    return absl::NotFoundError(name);
  }

  Lines Names() { return Outsider(path_).Rows("SELECT name FROM t ORDER BY rowid"); }

 private:
  const TempDirectory directory_;
  const std::string path_ = directory_.File("test.db");

 protected:
  std::unique_ptr<storage::Engine> engine;
};

TEST_F(LateCancelTest, AWriteThatHasDoneItsWorkIsUndoneAndItsGroupIsKept) {
  Open();
  NamedInsert before("before");
  NamedInsert doomed("doomed", [this] { EXPECT_OK(Cancel("doomed")); });
  NamedInsert after("after");
  engine->Write(std::array<storage::Job*, 3>{&before, &doomed, &after});
  EXPECT_OK(before.Await());
  EXPECT_THAT(doomed.Await(), Fails(Code::kCancelled, "CANCELLED_BY_OPERATOR"));
  EXPECT_OK(after.Await());
  EXPECT_EQ(Names(), (Lines{"before", "after"}));
}

TEST_F(LateCancelTest, SoIsOneThatHasTheWriterToItself) {
  Open();
  NamedInsert doomed("doomed", [this] { EXPECT_OK(Cancel("doomed")); });
  doomed.exclusive = true;
  engine->Submit(storage::Engine::Side::kWrite, &doomed);
  EXPECT_THAT(doomed.Await(), Fails(Code::kCancelled, "CANCELLED_BY_OPERATOR"));
  EXPECT_EQ(Names(), Lines{});
}

TEST_F(LateCancelTest, OnceTheCommitHasBegunTheOperatorIsToldSo) {
  absl::Status verdict;
  storage::WriterListeners listeners;
  listeners.on_commit = [&](size_t, storage::Duration) { verdict = Cancel("kept"); };
  Open(std::move(listeners));
  NamedInsert kept("kept");
  engine->Submit(storage::Engine::Side::kWrite, &kept);
  EXPECT_OK(kept.Await());
  EXPECT_THAT(verdict, Fails(Code::kFailedPrecondition, "ALREADY_COMMITTING"));
  EXPECT_EQ(Names(), Lines{"kept"});
}

}  // namespace
}  // namespace inkwell::test
