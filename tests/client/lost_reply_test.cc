// A write lands, its reply is lost, and the daemon is another when the client sends it again.
#include <functional>
#include <future>

#include "tests/client/relay.h"
#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

class LostReplyTest : public DaemonTest, public testing::WithParamInterface<bool> {
 protected:
  using Write = std::function<absl::Status(Client&)>;

  // What the caller is told if `meanwhile` happens between the two attempts.
  absl::Status AfterLostReply(const Write& write, const std::function<void()>& meanwhile) {
    Restart();
    Relay relay(daemon);
    Client caller(
        {.address = relay.address(), .timeout = absl::Minutes(1), .use_pipeline = GetParam()});
    auto outcome = std::async(std::launch::async, [&] { return write(caller); });
    EXPECT_TRUE(relay.Forward().status.ok());
    relay.Answer({.status = {grpc::StatusCode::UNAVAILABLE, "the connection broke"}});
    meanwhile();
    relay.Answer(relay.Forward());
    return outcome.get();
  }

  void ExpectUnknown(
      const Write& write, const Lines& flags, const std::string& cause,
      const std::function<void()>& change = [] {}) {
    const absl::Status status = AfterLostReply(write, [&] {
      change();
      Restart(flags);
    });
    EXPECT_THAT(status, Fails(Code::kUnknown, "OUTCOME_UNKNOWN")) << cause;
    EXPECT_EQ((*ToError(status).mutable_metadata())["cause"], cause);
  }

  static Write Keyed(const v1::Statement& statement, std::string_view key) {
    v1::ExecuteRequest request = Request(statement);
    request.set_idempotency_key(key);
    return [request](Client& caller) { return caller.Execute(request).status(); };
  }

  static v1::Template TagTemplate() {
    v1::Template definition;
    definition.set_name("tag");
    definition.set_sql("INSERT INTO item(tag) VALUES (?1)");
    return definition;
  }

  const Lines read_only_ = {"--read-only"};
  const Lines keys_expired_ = {"--idempotency-key-lifetime", "1ms"};
};

INSTANTIATE_TEST_SUITE_P(, LostReplyTest, testing::Bool(),
                         [](const auto& info) { return info.param ? "Pipeline" : "Unary"; });

TEST_P(LostReplyTest, TheSameDaemonReplaysIt) {
  EXPECT_OK(AfterLostReply(Keyed(InsertTag("a"), "a"), [&] { Restart(); }));
  EXPECT_EQ(Tags(), Lines{"a"});
}

TEST_P(LostReplyTest, ACommitIsNotCalledFailed) {
  for (const auto& [flags, cause] : {std::pair(read_only_, "READ_ONLY_DAEMON"),
                                     {{"--durability", "normal"}, "NEEDS_FULL_DURABILITY"},
                                     {{"--socket-role", "read"}, "ROLE_TOO_LOW"}}) {
    const v1::Address address = At("t", "p", cause);
    const v1::CommitRequest commit =
        CommitOf(address, {Create(address, TextDocument("a"))}, TextDocument("done"));
    ExpectUnknown([&](Client& caller) { return caller.Commit(commit).status(); }, flags, cause);
    EXPECT_EQ(client().Reconcile(address).value().disposition(), v1::DISPOSITION_REPLAYED);
  }
}

TEST_P(LostReplyTest, AKeyedWriteIsNotCalledFailed) {
  ExpectUnknown(Keyed(InsertTag("a"), "a"), read_only_, "READ_ONLY_DAEMON");
  ExpectUnknown(
      Keyed(Sql("INSERT INTO item(tag, body) VALUES ('b', ?1)", std::string(2 << 20, 'x')), "b"),
      {"--max-request-size", "1MiB"}, "REQUEST_TOO_LARGE");
  EXPECT_EQ(Tags(), (Lines{"a", "b"}));
}

TEST_P(LostReplyTest, NorIsOneWhoseKeyHasExpired) {
  ASSERT_OK(client().RegisterTemplate(TagTemplate()));
  ExpectUnknown(Keyed(InsertTag("a"), "a"), keys_expired_, "UNIQUE_VIOLATION");
  ExpectUnknown(Keyed(FromTemplate("tag", "b"), "b"), keys_expired_, "UNKNOWN_TEMPLATE",
                [&] { EXPECT_OK(client().DeleteTemplate("tag")); });
  ExpectUnknown(Keyed(InsertTag("c"), "c"), keys_expired_, "INVALID_SQL",
                [&] { Must("ALTER TABLE item RENAME TO thing"); });
  EXPECT_EQ(Rows("SELECT tag FROM thing ORDER BY id"), (Lines{"a", "b", "c"}));
}

TEST_P(LostReplyTest, NorAreTheOtherWritesThatAreSentAgain) {
  const v1::RegisterEntityRequest registration =
      Registration(MappingOf("runs", {ContractFor("Id", v1::SCALAR_KIND_STRING)}, "Id"));
  const v1::EntityWrite emitting =
      Emitting(Put(EntityOf({{"Id", "r"}})), {EnvelopeOf("e", "t", "")});
  const auto acknowledge = [&](Client& caller) {
    v1::AcknowledgeRequest request;
    request.set_consumer("c");
    request.set_sequence(1);
    request.set_epoch(client().ReadOutbox({}).value().epoch());
    return caller.Acknowledge(request);
  };
  for (const Write& write : std::vector<Write>{
           [&](Client& caller) { return caller.RegisterTemplate(TagTemplate()).status(); },
           [&](Client& caller) { return caller.RegisterEntity(registration).status(); },
           [&](Client& caller) { return caller.UpsertEntity("runs", emitting).status(); },
           acknowledge, [](Client& caller) { return caller.PruneOutbox().status(); }}) {
    ExpectUnknown(write, read_only_, "READ_ONLY_DAEMON");
  }
}

TEST_P(LostReplyTest, AReadKeepsItsOwnFailure) {
  const auto read = [](Client& caller) {
    return caller.Execute(ReadRequest(Sql("SELECT * FROM item"))).status();
  };
  EXPECT_THAT(AfterLostReply(read, [&] { Must("DROP TABLE item"); }),
              Fails(Code::kInvalidArgument, "INVALID_SQL"));
}

}  // namespace
}  // namespace inkwell::test
