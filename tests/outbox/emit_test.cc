// Envelopes commit with their writes or not at all.
#include "inkwell/v1/outbox.grpc.pb.h"
#include "tests/outbox/outbox_fixture.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {
namespace {

using EmitTest = OutboxTest;

TEST_F(EmitTest, EnvelopesCommitWithTheWritesAndKeepTheirBytes) {
  v1::ExecuteRequest request = Request(InsertTag("a"));
  *request.add_emit() = EnvelopeOf("é'1", "price", std::string("\0\xff", 2));
  *request.add_emit() = EnvelopeOf("0", "", "");
  ASSERT_OK(client().Execute(request));
  daemon.Kill();
  Restart();
  EXPECT_EQ(Tags(), Lines{"a"});
  ASSERT_EQ(Entries(), Lines{"1:é'1,0"});
  EXPECT_EQ(Page(0)->entries(0).envelopes(0).SerializeAsString(),
            request.emit(0).SerializeAsString());
}

TEST_F(EmitTest, AFailedRequestEmitsNothingAndLeavesItsIdsFree) {
  EXPECT_THAT(client().Execute(Emitting({"a"}, Request(InsertTag("x"), InsertTag("x")))),
              Fails(Code::kAlreadyExists, "UNIQUE_VIOLATION"));
  EXPECT_EQ(Entries(), Lines{});
  EmitEach({"a"});
  EXPECT_EQ(Entries(), Lines{"1:a"});
}

TEST_F(EmitTest, AReusedIdUndoesTheWholeRequest) {
  EmitEach({"a"});
  EXPECT_THAT(client().Execute(Emitting({"b", "a"}, Request(InsertTag("x")))),
              Fails(Code::kAlreadyExists, "EMISSION_EXISTS"));
  EXPECT_EQ(Tags(), Lines{});
  EmitEach({"b"});
  EXPECT_EQ(Entries(), (Lines{"1:a", "2:b"}));
}

TEST_F(EmitTest, AnIdempotentReplayEmitsNothingMoreEvenAfterPruning) {
  v1::ExecuteRequest request = Emitting({"a"}, Request(InsertTag("x")));
  request.set_idempotency_key("k");
  ASSERT_OK(client().Execute(request));
  ASSERT_OK(Prune(1));
  EXPECT_TRUE(client().Execute(request).value().replayed());
  EXPECT_EQ(Entries(1), Lines{});
  request.mutable_emit(0)->set_payload("other");
  EXPECT_THAT(client().Execute(request), Fails(Code::kAlreadyExists, "KEY_REUSED"));
}

TEST_F(EmitTest, IdsArePresentBoundedAndDistinct) {
  for (const Lines& ids : {Lines{""}, Lines{std::string(257, 'x')}, Lines{"a", "b", "a"}}) {
    EXPECT_THAT(client().Execute(Emitting(ids)), Fails(Code::kInvalidArgument, "INVALID_REQUEST"));
  }
  EXPECT_THAT(client().BeginWrite().Emit({Event("")}), Fails(Code::kInvalidArgument));
  EXPECT_OK(client().Execute(Emitting({std::string(256, 'x')})));
}

TEST_F(EmitTest, AReadCannotEmit) {
  EXPECT_THAT(client().Execute(Emitting({"a"}, ReadRequest())),
              Fails(Code::kInvalidArgument, "WRITE_IN_READ"));
  EXPECT_THAT(client().BeginRead().Emit({Event("a")}),
              Fails(Code::kInvalidArgument, "WRITE_IN_READ"));
}

TEST_F(EmitTest, TheLargestEntryFitsADefaultClient) {
  v1::ExecuteRequest request = Emitting({"a"}, Request(InsertTag("x")));
  std::string& payload = *request.mutable_emit(0)->mutable_payload();
  payload.resize(4 << 20);
  EXPECT_THAT(client().Execute(request), Fails(Code::kResourceExhausted, "ENVELOPES_TOO_LARGE"));
  EXPECT_EQ(Tags(), Lines{});
  payload.resize(payload.size() - 148);
  ASSERT_OK(client().Execute(request));
  payload += 'x';
  EXPECT_THAT(client().Execute(request), Fails(Code::kResourceExhausted, "ENVELOPES_TOO_LARGE"));

  const auto stub = v1::OutboxService::NewStub(Connect(daemon));
  grpc::ClientContext unary;
  v1::ReadOutboxResponse page;
  EXPECT_OK(FromGrpcStatus(stub->ReadOutbox(&unary, {}, &page)));
  EXPECT_EQ(EntryLines(page.entries()), Lines{"1:a"});
  grpc::ClientContext streaming;
  v1::SubscribeResponse message;
  EXPECT_TRUE(stub->Subscribe(&streaming, {})->Read(&message));
  EXPECT_EQ(EntryLines(message.entries()), Lines{"1:a"});
}

TEST_F(EmitTest, AFailingNeighbourTakesOnlyItsOwnEnvelopesAlong) {
  const auto answers = RunAsOneGroup(
      daemon,
      {ExecuteCall(Emitting({"a"}, Request(InsertTag("1")))),
       ExecuteCall(Emitting({"lost", "a"}, Request(InsertTag("2")))), ExecuteCall(Emitting({"b"})),
       ExecuteCall(
           Emitting({"gone"}, Request(Sql("INSERT OR ROLLBACK INTO item(tag) VALUES ('1')")))),
       ExecuteCall(Emitting({"c"}, Request(InsertTag("3"))))});
  EXPECT_THAT(answers, testing::ElementsAre(IsOk(), Fails(Code::kAlreadyExists, "EMISSION_EXISTS"),
                                            IsOk(), Fails(Code::kAlreadyExists), IsOk()));
  EXPECT_EQ(Entries(), (Lines{"1:a", "2:b", "3:c"}));
  EXPECT_EQ(Tags(), (Lines{"1", "3"}));
}

TEST_F(EmitTest, ATransactionsEntriesAppearTogetherAtItsCommit) {
  Transaction abandoned = client().BeginWrite();
  ASSERT_OK(abandoned.Emit({Event("a"), Event("gone")}));
  abandoned.Rollback();
  Transaction transaction = client().BeginWrite();
  ASSERT_OK(transaction.Emit({Event("a"), Event("b")}));
  ASSERT_OK(transaction.Emit({Event("c")}));
  EXPECT_EQ(Entries(), Lines{});
  ASSERT_OK(transaction.Commit());
  EXPECT_EQ(Entries(), (Lines{"1:a,b", "2:c"}));
}

TEST_F(EmitTest, ASavepointUndoesItsEnvelopesEvenTheVeryFirst) {
  Transaction transaction = client().BeginWrite();
  ASSERT_OK(transaction.Savepoint("s"));
  ASSERT_OK(transaction.Emit({Event("a"), Event("gone")}));
  ASSERT_OK(transaction.RollbackTo("s"));
  ASSERT_OK(transaction.Emit({Event("a")}));
  ASSERT_OK(transaction.Release("s"));
  ASSERT_OK(transaction.Commit());
  EXPECT_EQ(Entries(), Lines{"1:a"});
}

TEST_F(EmitTest, ARecoverableFailureUndoesOnlyItsOwnRequest) {
  Transaction transaction = client().BeginWrite();
  ASSERT_OK(transaction.Emit({Event("a")}));
  v1::TransactRequest request;
  request.set_recoverable(true);
  *request.add_statements() = InsertTag("x");
  *request.add_emit() = Event("b");
  *request.add_emit() = Event("a");
  EXPECT_EQ(transaction.Send(request).value().error().reason(), "EMISSION_EXISTS");
  ASSERT_OK(transaction.Emit({Event("b")}));
  ASSERT_OK(transaction.Commit());
  EXPECT_EQ(Entries(), (Lines{"1:a", "2:b"}));
  EXPECT_EQ(Tags(), Lines{});
}

TEST_F(EmitTest, SqlCannotChangeTheOutbox) {
  EmitEach({"a"});
  EXPECT_THAT(Try("DELETE FROM __inkwell_outbox"), Fails(Code::kPermissionDenied));
}

}  // namespace
}  // namespace inkwell::test
