// The conformance behaviours of the .NET adapter's commit store, over Pipeline and unary RPCs.
#include <absl/strings/str_join.h>

#include "tests/support/fixture.h"
#include "tests/support/outsider.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;

v1::Address Here(std::string_view id) { return At("items", "tenant/a", id); }

v1::CommitRequest Intent(std::string_view receipt, std::vector<v1::Write> writes,
                         std::string_view result = "accepted") {
  return CommitOf(Here(receipt), std::move(writes), TextDocument(result));
}

v1::Write New(std::string_view id) { return Create(Here(id), TextDocument("new")); }

v1::CommitRequest Guarded(v1::CommitRequest request, std::optional<v1::Address> guard) {
  v1::QueryDependency& dependency = *request.add_query_dependencies();
  dependency.set_query_fingerprint("no item is active");
  if (guard) *dependency.mutable_guard() = *guard;
  return request;
}

// Each test starts with the item "x", whose token is that of the commit `first_`.
class CommitTest : public DaemonTest, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override {
    DaemonTest::SetUp();
    ASSERT_EQ(Reconciled("create"), v1::DISPOSITION_UNKNOWN);
    ASSERT_EQ(Value("x"), "absent");
    receipt_ = Expect(v1::DISPOSITION_COMMITTED, first_).receipt();
    ASSERT_EQ(Value("x"), "initial");
    ASSERT_EQ(Token("x"), receipt_.fingerprint());
  }

  v1::CommitResponse Expect(v1::Disposition disposition, const v1::CommitRequest& request) {
    const auto response = via_.Commit(request);
    EXPECT_OK(response);
    if (!response.ok()) return {};
    EXPECT_EQ(response->disposition(), disposition) << response->DebugString();
    EXPECT_EQ(response->has_receipt(), !response->has_diagnostic());
    return *response;
  }

  v1::Disposition Reconciled(std::string_view receipt, std::string_view fingerprint = "") {
    return via_.Reconcile(Here(receipt), fingerprint).value().disposition();
  }
  std::string Value(std::string_view id) {
    const auto item = via_.GetItem(Here(id)).value();
    return item ? item->value().scalar().text() : "absent";
  }
  std::string Token(std::string_view id) { return via_.GetItem(Here(id)).value().value().token(); }
  v1::Write SetX(std::string_view value) {
    return Replace(Here("x"), TextDocument(value), Token("x"));
  }

  std::vector<v1::CommitResponse> InOneGroup(const std::vector<v1::CommitRequest>& requests) {
    std::vector<v1::Call> calls;
    for (const auto& request : requests) *calls.emplace_back().mutable_commit() = request;
    std::vector<v1::CommitResponse> responses;
    for (const auto& reply : RepliesOfOneGroup(daemon, calls))
      responses.push_back(reply.value().commit());
    return responses;
  }

  Client via_{{.address = daemon.address(), .use_pipeline = GetParam()}};
  const v1::CommitRequest first_ = Intent("create", {Create(Here("x"), TextDocument("initial"))});
  v1::Receipt receipt_;
};

INSTANTIATE_TEST_SUITE_P(Pipelined, CommitTest, testing::Bool());

TEST_P(CommitTest, AReplayGivesTheOriginalReceiptAfterLaterWritesAndACrash) {
  Expect(v1::DISPOSITION_COMMITTED, Intent("replace", {SetX("later")}));
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(Expect(v1::DISPOSITION_REPLAYED, first_).receipt().SerializeAsString(),
              receipt_.SerializeAsString());
    EXPECT_EQ(Value("x"), "later");
    daemon.Kill();
    Restart();
  }
}

TEST_P(CommitTest, AFailedPreconditionUndoesTheWritesBeforeIt) {
  for (const v1::Write& failing : {Replace(Here("x"), TextDocument("v"), "stale"), New("x"),
                                   Replace(Here("y"), TextDocument("v"), Token("x"))}) {
    const auto diagnostic =
        Expect(v1::DISPOSITION_PRECONDITION_FAILED, Intent("op", {failing, New("a")})).diagnostic();
    EXPECT_EQ(diagnostic.code(), "storage.commit.precondition");
    EXPECT_EQ(diagnostic.location(), "/writes/1");
    EXPECT_EQ(Value("a"), "absent");
    EXPECT_EQ(Value("x"), "initial");
    EXPECT_EQ(Reconciled("op"), v1::DISPOSITION_UNKNOWN);
  }
  Expect(v1::DISPOSITION_COMMITTED, Intent("op", {New("a")}));
}

TEST_P(CommitTest, OneOfTwoCompetingWritersWins) {
  const auto responses =
      InOneGroup({Intent("one", {New("a"), SetX("one")}), Intent("two", {New("b"), SetX("two")})});
  EXPECT_EQ(responses[0].disposition(), v1::DISPOSITION_COMMITTED);
  EXPECT_EQ(responses[1].disposition(), v1::DISPOSITION_PRECONDITION_FAILED);
  EXPECT_THAT((Lines{Value("a"), Value("b"), Value("x")}), ElementsAre("new", "absent", "one"));
  EXPECT_EQ(Token("x"), responses[0].receipt().fingerprint());
}

TEST_P(CommitTest, ARaceForOneReceiptCommitsOnce) {
  const auto responses =
      InOneGroup({Intent("op", {New("a")}), Intent("op", {New("a")}), Intent("op", {New("b")})});
  EXPECT_EQ(responses[0].disposition(), v1::DISPOSITION_COMMITTED);
  EXPECT_EQ(responses[1].disposition(), v1::DISPOSITION_REPLAYED);
  EXPECT_EQ(responses[0].receipt().SerializeAsString(), responses[1].receipt().SerializeAsString());
  EXPECT_EQ(responses[2].disposition(), v1::DISPOSITION_IDENTITY_CONFLICT);
  EXPECT_EQ(Value("b"), "absent");
}

TEST_P(CommitTest, AnotherIntentAtAReceiptsAddressIsAConflict) {
  const auto diagnostic =
      Expect(v1::DISPOSITION_IDENTITY_CONFLICT, Intent("create", {first_.writes(0)}, "other"))
          .diagnostic();
  EXPECT_EQ(diagnostic.code(), "storage.commit.identity-conflict");
  EXPECT_EQ(diagnostic.location(), "/receiptAddress");
  EXPECT_EQ(Reconciled("create", "another fingerprint"), v1::DISPOSITION_IDENTITY_CONFLICT);
  Expect(v1::DISPOSITION_COMMITTED, Intent("op", {New("create")}));
  EXPECT_EQ(Reconciled("create", receipt_.fingerprint()), v1::DISPOSITION_REPLAYED);
}

TEST_P(CommitTest, ALostAcknowledgmentIsFoundAgain) {
  const v1::CommitRequest lost = Intent("lost", {SetX("second")});
  RawPipeline unread(daemon);
  v1::Call call;
  *call.mutable_commit() = lost;
  unread.Send(call);
  while (Reconciled("lost") == v1::DISPOSITION_UNKNOWN) {
  }
  const v1::Receipt found = via_.Reconcile(Here("lost")).value().receipt();
  Expect(v1::DISPOSITION_COMMITTED, Intent("later", {SetX("third")}));
  EXPECT_EQ(Expect(v1::DISPOSITION_REPLAYED, lost).receipt().SerializeAsString(),
            found.SerializeAsString());
  EXPECT_EQ(Value("x"), "third");
}

TEST_P(CommitTest, AnIntentMaySpanPartitionsAndTargets) {
  const v1::Address partition = At("items", "tenant/b", "x");
  const v1::Address target = At("others", "tenant/a", "x");
  Expect(v1::DISPOSITION_COMMITTED,
         Intent("op", {Create(partition, TextDocument("p")), Create(target, JsonDocument("[1]"))}));
  EXPECT_EQ(via_.GetItem(partition).value().value().value().scalar().text(), "p");
  EXPECT_EQ(via_.GetItem(target).value().value().value().json(), "[1]");
}

TEST_P(CommitTest, AGuardProtectsADecisionThatRestsOnAQuery) {
  Expect(v1::DISPOSITION_COMMITTED, Intent("guard", {New("guard")}));
  const auto touch_guard = [&] {
    return Replace(Here("guard"), TextDocument("new"), Token("guard"));
  };
  const v1::CommitRequest stale = Intent("decide", {touch_guard(), SetX("decided")});
  Expect(v1::DISPOSITION_COMMITTED, Intent("other", {touch_guard(), New("active")}));
  Expect(v1::DISPOSITION_PRECONDITION_FAILED, stale);
  Expect(v1::DISPOSITION_PRECONDITION_FAILED, Guarded(stale, Here("guard")));

  const v1::CommitRequest fresh = Intent("decide", {touch_guard(), SetX("decided")});
  Expect(v1::DISPOSITION_COMMITTED, Guarded(fresh, Here("guard")));
  Expect(v1::DISPOSITION_REPLAYED, Guarded(fresh, Here("guard")));
  for (const auto& guard : {std::optional<v1::Address>(), std::optional(Here("unwritten"))}) {
    const auto diagnostic = Expect(v1::DISPOSITION_UNSUPPORTED, Guarded(fresh, guard)).diagnostic();
    EXPECT_EQ(diagnostic.code(), "storage.commit.query-guard");
    EXPECT_EQ(diagnostic.location(), "/queryDependencies");
  }
}

TEST_P(CommitTest, AllButTheOrderOfTheWritesChangesTheFingerprint) {
  const v1::Write x = SetX("v");
  const std::string fingerprint =
      Expect(v1::DISPOSITION_COMMITTED, Intent("op", {x, New("a")})).receipt().fingerprint();
  Expect(v1::DISPOSITION_REPLAYED, Intent("op", {New("a"), x}));
  Expect(v1::DISPOSITION_IDENTITY_CONFLICT, Intent("op", {x, New("a")}, "other result"));
  Expect(v1::DISPOSITION_IDENTITY_CONFLICT, Intent("op", {SetX("v"), New("a")}));
  Expect(v1::DISPOSITION_IDENTITY_CONFLICT, Guarded(Intent("op", {x, New("a")}), Here("a")));

  Restart();
  Outsider(daemon.database())
      .Rows(
          "DELETE FROM __cohesive_storage_commits_v1 WHERE id = 'a';"
          "UPDATE __cohesive_storage_commits_v1 SET token = '" +
          x.expected_token() + "' WHERE id = 'x'");
  v1::CommitRequest elsewhere = Intent("op", {x, New("a")});
  elsewhere.mutable_receipt_address()->set_target("others");
  EXPECT_NE(Expect(v1::DISPOSITION_COMMITTED, elsewhere).receipt().fingerprint(), fingerprint);
}

TEST_P(CommitTest, AMalformedIntentIsAnErrorThatNamesItsCause) {
  const std::pair<v1::CommitRequest, std::string> cases[] = {
      {Intent("op", {}), "at least one write"},
      {Intent("\u00A0", {New("a")}), "receipt_address"},
      {Intent("op", {New("a"), New(" ")}), "write 1"},
      {Intent("op", {New("a"), New("b"), New("a")}), "twice"},
      {Intent("op", {Replace(Here("x"), TextDocument("v"), "")}), "expected_token"},
      {Intent("op", {Create(Here("a"), JsonDocument("{"))}), "write 0"},
      {CommitOf(Here("op"), {New("a")}, {}), "result"}};
  for (const auto& [request, cause] : cases) {
    EXPECT_THAT(via_.Commit(request), FailsSaying(Code::kInvalidArgument, cause));
  }
  EXPECT_EQ(Value("a"), "absent");
}

TEST_P(CommitTest, TheTargetsOfTheProcessStoresCanBeReadButNotWritten) {
  for (const char* target : {"cohesive.processes.aggregate/v1", "cohesive.ingestion.work/v1"}) {
    const v1::Address reserved = At(target, "p", "id");
    EXPECT_THAT(via_.Commit(Intent("op", {Create(reserved, TextDocument("v"))})),
                Fails(Code::kPermissionDenied, "RESERVED_TARGET"));
    EXPECT_THAT(via_.Commit(CommitOf(reserved, {New("a")}, TextDocument("r"))),
                Fails(Code::kPermissionDenied, "RESERVED_TARGET"));
    EXPECT_OK(via_.GetItem(reserved));
  }
}

TEST_P(CommitTest, WhatWouldGrowPastALimitWhenStoredIsRefused) {
  const auto zeros = [](int count) {
    return JsonDocument("[" + absl::StrJoin(std::vector(count, 0), ",") + "]");
  };
  EXPECT_THAT(via_.Commit(Intent("op", {Create(Here("a"), zeros(1'000'000))})),
              FailsSaying(Code::kInvalidArgument, "1000000 values"));
  Restart({"--max-request-size", "64KiB"});
  EXPECT_THAT(
      via_.Commit(Intent("op", {Create(Here("a"), zeros(1500)), Create(Here("b"), zeros(1500))})),
      Fails(Code::kResourceExhausted, "REQUEST_TOO_LARGE"));
}

TEST_P(CommitTest, CommitsNeedFullDurability) {
  Restart({"--durability", "normal"});
  EXPECT_THAT(via_.Commit(Intent("op", {New("a")})),
              Fails(Code::kFailedPrecondition, "NEEDS_FULL_DURABILITY"));
  EXPECT_EQ(Value("x"), "initial");
}

TEST_P(CommitTest, ADamagedPayloadIsDataLoss) {
  Outsider(daemon.database()).Rows("UPDATE __cohesive_storage_commits_v1 SET payload = '{}'");
  EXPECT_THAT(via_.GetItem(Here("x")), Fails(Code::kDataLoss));
  EXPECT_THAT(via_.Commit(first_), Fails(Code::kDataLoss));
}

}  // namespace
}  // namespace inkwell::test
