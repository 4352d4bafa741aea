// Each end skips the fields that a newer version of the other adds.
#include <future>
#include <thread>

#include "client/relation.h"
#include "tests/client/relay.h"
#include "tests/client/unknown_fields.h"
#include "tests/support/fixture.h"
#include "tests/support/raw_calls.h"
#include "tests/support/trial.h"

namespace inkwell::test {
namespace {

class NewerPeerTest : public DaemonTest {
 protected:
  static constexpr int kRounds = 20;

  // Runs `call` as a client of a daemon that has more fields in each `Response`, and that ends with
  // a message of nothing else.
  template <typename Response, typename Call>
  void AgainstNewerDaemon(Call call) {
    Relay relay(daemon);
    for (int round = 0; round < kRounds && !HasFailure(); ++round) {
      Client caller({.address = relay.address()});
      const auto done = std::async(std::launch::async, [&] { call(caller); });
      Exchange exchange = relay.Forward();
      exchange.messages.emplace_back();
      for (std::string& message : exchange.messages) {
        message = WithUnknownFields(message, *Response::descriptor(), random_);
      }
      relay.Answer(exchange);
    }
  }

  static Lines LinesOf(RowStream& rows) {
    Lines lines;
    for (const v1::Row& row : rows) lines.push_back(ToLine(row));
    EXPECT_OK(rows.status());
    return lines;
  }

  std::mt19937 random_{TrialSeed()};
};

TEST_F(NewerPeerTest, APipelinedCallKeepsItsOutcome) {
  AgainstNewerDaemon<v1::PipelineResponse>([](Client& caller) {
    const auto result = caller.Execute(Sql("SELECT 7"));
    ASSERT_OK(result);
    EXPECT_EQ(ToLines(*result), Lines{"7"});
  });
  AgainstNewerDaemon<v1::PipelineResponse>([](Client& caller) {
    EXPECT_THAT(caller.Execute(Sql("nonsense")), Fails(Code::kInvalidArgument, "INVALID_SQL"));
  });
}

TEST_F(NewerPeerTest, AQueryKeepsItsColumnsAndRows) {
  AgainstNewerDaemon<v1::QueryResponse>([](Client& caller) {
    RowStream rows = caller.Query(Sql(Counting("SELECT x, 'a' AS y, NULL AS z FROM n", 2)));
    EXPECT_EQ(LinesOf(rows), (Lines{"1|a|NULL", "2|a|NULL"}));
    EXPECT_EQ(rows.columns().size(), 3);
  });
}

TEST_F(NewerPeerTest, ARelationKeepsItsCursor) {
  Must("INSERT INTO item(id) VALUES (1), (2), (3)");
  const v1::Relation items =
      rel::Table("i", "item", {rel::Required("id", v1::SCALAR_KIND_INT64)}, {"id"});
  v1::RunRelationRequest request =
      rel::RunRequest(rel::Query(rel::Order(items, {rel::Asc(rel::Field("i", "id"))})));
  request.mutable_query()->set_limit(2);
  RelationRows direct = client().RunRelation(request);
  ASSERT_EQ(LinesOf(direct), (Lines{"1", "2"}));
  ASSERT_NE(direct.next_cursor(), "");
  AgainstNewerDaemon<v1::RunRelationResponse>([&](Client& caller) {
    RelationRows rows = caller.RunRelation(request);
    EXPECT_EQ(LinesOf(rows), (Lines{"1", "2"}));
    EXPECT_EQ(rows.next_cursor(), direct.next_cursor());
  });
}

TEST_F(NewerPeerTest, TheDaemonRunsTheCallsOfANewerClient) {
  for (int round = 0; round < kRounds; ++round) {
    v1::PipelineRequest request;
    const int calls = round % 3;
    for (int id = 1; id <= calls; ++id)
      (*request.add_calls() = ExecuteCall(Sql("SELECT ?1", id))).set_id(id);
    const Exchange exchange =
        CallWithBytes(daemon, "/inkwell.v1.PipelineService/Pipeline",
                      WithUnknownFields(request.SerializeAsString(),
                                        *v1::PipelineRequest::descriptor(), random_));
    ASSERT_OK(FromGrpcStatus(exchange.status));
    v1::PipelineResponse response;
    for (const std::string& message : exchange.messages)
      ASSERT_TRUE(response.MergeFromString(message));
    ASSERT_EQ(response.replies_size(), calls);
    for (const v1::Reply& reply : response.replies()) {
      ASSERT_TRUE(reply.has_execute()) << reply.DebugString();
      EXPECT_EQ(ToLines(reply.execute().results(0)), Lines{absl::StrCat(reply.id())});
    }
  }
}

TEST_F(NewerPeerTest, AMalformedMessageIsStillAnError) {
  const std::string cut_short =
      "\x7a\x05"
      "ab";
  EXPECT_THAT(FromGrpcStatus(
                  CallWithBytes(daemon, "/inkwell.v1.PipelineService/Pipeline", cut_short).status),
              Fails(Code::kInvalidArgument, "INVALID_REQUEST"));

  Relay relay(daemon);
  Client caller({.address = relay.address()});
  const std::jthread calls([&] {
    EXPECT_THAT(caller.Execute(InsertTag("a")), FailsSaying(Code::kUnknown, "malformed"));
    RowStream rows = caller.Query(Sql("SELECT 1"));
    EXPECT_EQ(rows.Next(), nullptr);
    EXPECT_THAT(rows.status(), FailsSaying(Code::kInternal, "malformed"));
  });
  for (int calls = 0; calls < 2; ++calls) {
    relay.Forward();
    relay.Answer({.messages = {cut_short}});
  }
}

}  // namespace
}  // namespace inkwell::test
