// The emission ids of an entity write identify its retries.
#include "storage/outbox/emit.h"
#include "storage/outbox/prune.h"
#include "tests/outbox/outbox_fixture.h"

namespace inkwell::test {
namespace {

TEST(RetryIdentityTest, OnlyAnExactRetryFindsItsTokenEvenAfterPruning) {
  const storage::Settings settings;
  const auto connection = storage::Connection::OpenScratch(settings).value();
  const auto find = [&](const Lines& ids, std::string_view state = "state") {
    return storage::FindEmittedWrite(*connection, Emitting(ids).emit(), state);
  };
  ASSERT_OK(connection->Control("BEGIN"));
  EXPECT_EQ(find({"a", "b"}).value(), std::nullopt);
  ASSERT_OK(storage::EmitWithWrite(*connection, Emitting({"a", "b"}).emit(), "state", "token"));
  ASSERT_OK(storage::Emit(*connection, Emitting({"plain"}).emit()));
  v1::PruneOutboxRequest prune;
  prune.set_through_sequence(2);
  v1::PruneOutboxResponse pruned;
  ASSERT_OK(storage::PruneOutbox(*connection, prune, pruned));
  ASSERT_EQ(pruned.pruned_through(), 2);

  EXPECT_EQ(find({"a", "b"}).value(), "token");
  EXPECT_EQ(find({"new"}).value(), std::nullopt);
  const auto conflict = Fails(Code::kAlreadyExists, "IDENTITY_CONFLICT");
  EXPECT_THAT(find({"a", "b"}, "other state"), conflict);
  for (const Lines& ids : {Lines{"a"}, Lines{"b"}, Lines{"b", "a"}, Lines{"a", "b", "new"},
                           Lines{"new", "a"}, Lines{"plain"}}) {
    EXPECT_THAT(find(ids), conflict) << absl::StrJoin(ids, ",");
  }
  v1::ExecuteRequest changed = Emitting({"a", "b"});
  changed.mutable_emit(1)->set_payload("other");
  EXPECT_THAT(storage::FindEmittedWrite(*connection, changed.emit(), "state"), conflict);
}

}  // namespace
}  // namespace inkwell::test
