// What standard tools and the log show.
#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class OperatorTest : public DaemonTest {
 protected:
  Outcome Grpcurl(const std::string& method, const std::string& request) {
    return RunCommand({{"grpcurl", "-plaintext", "-d", request, daemon.address(), method}});
  }
};

TEST_F(OperatorTest, HealthSaysServing) {
  const Outcome health = Grpcurl("grpc.health.v1.Health/Check", "{}");
  EXPECT_THAT(health.out, HasSubstr(R"("SERVING")")) << health.err;
}

TEST_F(OperatorTest, ReflectionListsTheServices) {
  const Outcome list = RunCommand({{"grpcurl", "-plaintext", daemon.address(), "list"}});
  for (const char* service :
       {"inkwell.v1.DatabaseService", "inkwell.v1.PipelineService", "grpc.health.v1.Health"}) {
    EXPECT_THAT(list.out, HasSubstr(service)) << list.err;
  }
}

TEST_F(OperatorTest, GrpcurlWritesAndGetsErrorDetails) {
  const std::string insert = R"json({"statements": [
      {"sql": "INSERT INTO item(tag) VALUES (?1)", "args": [{"text": "a"}]}]})json";
  const Outcome first = Grpcurl("inkwell.v1.DatabaseService/Execute", insert);
  EXPECT_THAT(first.out, HasSubstr(R"("rows_changed": "1")")) << first.err;
  const Outcome second = Grpcurl("inkwell.v1.DatabaseService/Execute", insert);
  EXPECT_THAT(second.err, testing::AllOf(HasSubstr("AlreadyExists"), HasSubstr("sqlite_code")));
}

TEST_F(OperatorTest, BoundValuesNeverReachTheLog) {
  Restart({"--log-level", "debug"});
  constexpr char kPrivate[] = "private-value";
  MustExecute(InsertTag(kPrivate));
  EXPECT_FALSE(client().Execute(InsertTag(kPrivate)).ok());
  // SQLite's message quotes the value here.
  const v1::Statement quoting = Sql("SELECT json_extract('{}', ?1)", kPrivate);
  EXPECT_THAT(client().Execute(quoting), FailsSaying(Code::kInvalidArgument, kPrivate));
  EXPECT_FALSE(client().BeginWrite().Commit({quoting}).ok());
  EXPECT_EQ(client().Query(quoting).Next(), nullptr);
  EXPECT_EQ(daemon.Stop(), 0);
  EXPECT_THAT(daemon.log(), Not(HasSubstr(kPrivate)));
}

}  // namespace
}  // namespace inkwell::test
