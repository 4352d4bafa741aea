#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <google/protobuf/descriptor_database.h>
#include <grpcpp/generic/generic_stub.h>

#include <csignal>
#include <map>
#include <ranges>

#include "base/transport.h"
#include "tests/support/fixture.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {
namespace {

using google::protobuf::MethodDescriptor;

constexpr const char* kRoleNames[] = {"nobody", "read", "write", "admin"};
enum Least { kAnyReader = 1, kWriter = 2, kAdministrator = 3 };

// The least role for each RPC. A new one fails the test until it is listed here.
const std::map<std::string, Least, std::less<>> kLeastRole = {
    {"AdminService.GetStatus", kAnyReader},
    {"AdminService.Backup", kAdministrator},
    {"AdminService.Check", kAdministrator},
    {"AdminService.Checkpoint", kAdministrator},
    {"AdminService.CancelActivity", kAdministrator},
    {"AdminService.ListActivity", kAdministrator},
    {"AdminService.ListStatements", kAdministrator},
    {"AdminService.ListTables", kAnyReader},
    {"AdminService.Vacuum", kAdministrator},
    {"AdminService.RecordBackup", kAdministrator},
    {"CommitService.Commit", kWriter},
    {"CommitService.GetItem", kAnyReader},
    {"CommitService.Reconcile", kAnyReader},
    {"DatabaseService.DeleteTemplate", kAdministrator},
    {"DatabaseService.Describe", kAnyReader},
    {"DatabaseService.Execute", kAnyReader},
    {"DatabaseService.ListTemplates", kAnyReader},
    {"DatabaseService.Query", kAnyReader},
    {"DatabaseService.RegisterTemplate", kAdministrator},
    {"DatabaseService.Transact", kAnyReader},
    {"EntityService.DeleteEntity", kWriter},
    {"EntityService.GetEntity", kAnyReader},
    {"EntityService.ListEntities", kAnyReader},
    {"EntityService.ListEntityTypes", kAnyReader},
    {"EntityService.RegisterEntity", kAdministrator},
    {"EntityService.UpsertEntities", kWriter},
    {"OutboxService.Acknowledge", kWriter},
    {"OutboxService.DeleteConsumer", kAdministrator},
    {"OutboxService.ListConsumers", kAnyReader},
    {"OutboxService.PruneOutbox", kAdministrator},
    {"OutboxService.ReadDotnetOutbox", kAnyReader},
    {"OutboxService.ReadOutbox", kAnyReader},
    {"OutboxService.Subscribe", kAnyReader},
    {"PipelineService.Pipeline", kAnyReader},
    {"RelationService.CompileRelation", kAnyReader},
    {"RelationService.RunRelation", kAnyReader},
    {"SchemaService.ApplyMigrations", kAdministrator},
    {"SchemaService.BaselineMigrations", kAdministrator},
    {"SchemaService.ListMigrations", kAnyReader},
    {"TransitionService.CommitTransition", kWriter},
    {"TransitionService.FindCreation", kAnyReader},
    {"TransitionService.FindTransition", kAnyReader},
};

std::vector<const MethodDescriptor*> AllRpcs() {
  const auto& pool = *google::protobuf::DescriptorPool::generated_pool();
  std::vector<std::string> files;
  EXPECT_TRUE(pool.internal_generated_database()->FindAllFileNames(&files));
  std::vector<const MethodDescriptor*> rpcs;
  for (const std::string& name : files) {
    if (!name.starts_with("inkwell/")) continue;
    const auto& file = *pool.FindFileByName(name);
    for (int s = 0; s < file.service_count(); ++s) {
      for (int m = 0; m < file.service(s)->method_count(); ++m)
        rpcs.push_back(file.service(s)->method(m));
    }
  }
  return rpcs;
}

// Tokens decide on a Unix socket too, so most of these need no TCP.
class RolesTest : public DaemonTest {
 protected:
  void SetUp() override {
    DaemonTest::SetUp();
    tokens_[0] = "inkwell_unknown";
    for (int role = 1; role < 4; ++role) {
      const Outcome made = RunCommand({{kCommandProgram, "token", "create", kRoleNames[role],
                                        "--role", kRoleNames[role], "--token-file", file_}});
      ASSERT_EQ(made.exit_code, 0) << made.err;
      tokens_[role] = made.out.substr(0, made.out.size() - 1);
    }
    Restart({"--token-file", file_});
  }

  Client As(int role, bool pipeline = true) {
    return Client({.address = daemon.address(), .use_pipeline = pipeline, .token = tokens_[role]});
  }

  // Sends one message to any RPC, and gives its first reply or else its status.
  absl::StatusOr<std::string> CallRaw(int role, const std::string& path,
                                      const std::string& request = "") {
    grpc::ClientContext context;
    context.AddMetadata("authorization", "bearer " + tokens_[role]);
    const auto stream =
        absl::WrapUnique(grpc::internal::ClientReaderFactory<grpc::ByteBuffer>::Create(
            channel_.get(),
            grpc::internal::RpcMethod(path.c_str(), grpc::internal::RpcMethod::SERVER_STREAMING),
            &context, ToByteBuffer(request)));
    grpc::ByteBuffer reply;
    const bool answered = stream->Read(&reply);
    if (answered) context.TryCancel();
    absl::Status status = FromGrpcStatus(stream->Finish());
    if (!answered && !status.ok()) return status;
    return answered ? std::string(ReceivedBytes(reply).view()) : "";
  }

  static void ExpectVerdict(int role, Least least, const absl::Status& status) {
    if (role == 0) {
      EXPECT_THAT(status, Fails(Code::kUnauthenticated));
    } else if (role < least) {
      EXPECT_THAT(status, Fails(Code::kPermissionDenied, "ROLE_TOO_LOW"));
    } else {
      EXPECT_THAT(status.code(),
                  testing::Not(testing::AnyOf(Code::kUnauthenticated, Code::kPermissionDenied,
                                              Code::kUnimplemented, Code::kUnavailable)))
          << status;
    }
  }

  void RewriteTokens(const std::string& text, std::string_view awaited_log) {
    WriteFile(file_ + ".new", text);
    const auto count = [&] {
      return std::ranges::distance(std::views::split(daemon.log(), awaited_log));
    };
    const auto before = count();
    std::filesystem::rename(file_ + ".new", file_);
    daemon.process().Signal(SIGHUP);
    while (count() == before && !HasFailure()) Must("SELECT 1");
    Must("SELECT 1");  // The loop has then been told too.
  }

  const std::string file_ = daemon.directory().File("tokens");
  const std::shared_ptr<grpc::Channel> channel_ = Connect(daemon);
  std::string tokens_[4];
};

TEST_F(RolesTest, EveryRpcNeedsItsRoleAloneAndOnPipeline) {
  const auto rpcs = AllRpcs();
  ASSERT_EQ(rpcs.size(), kLeastRole.size());
  int pipelined = 0;
  for (const MethodDescriptor* rpc : rpcs) {
    const auto least = kLeastRole.find(absl::StrCat(rpc->service()->name(), ".", rpc->name()));
    ASSERT_NE(least, kLeastRole.end()) << rpc->full_name();
    for (int role = 0; role < 4; ++role) {
      SCOPED_TRACE(absl::StrCat(least->first, " as ", kRoleNames[role]));
      ExpectVerdict(
          role, least->second,
          CallRaw(role, absl::StrCat("/", rpc->service()->full_name(), "/", rpc->name())).status());
      for (int i = 0; i < v1::Call::descriptor()->field_count(); ++i) {
        const auto* field = v1::Call::descriptor()->field(i);
        if (field->message_type() != rpc->input_type()) continue;
        ++pipelined;
        v1::PipelineRequest request;
        v1::Call::GetReflection()->MutableMessage(request.add_calls(), field);
        const auto bytes =
            CallRaw(role, "/inkwell.v1.PipelineService/Pipeline", request.SerializeAsString());
        v1::PipelineResponse response;
        ASSERT_TRUE(!bytes.ok() || response.ParseFromString(*bytes));
        const bool failed = bytes.ok() && response.replies(0).has_error();
        ExpectVerdict(role, least->second,
                      failed ? ToStatus(response.replies(0).error()) : bytes.status());
      }
    }
  }
  constexpr int kWithoutRpc = 2;  // `sql` and `cancel`.
  EXPECT_EQ(pipelined,
            4 * (v1::Call::descriptor()->FindOneofByName("request")->field_count() - kWithoutRpc));
}

TEST_F(RolesTest, WhatAStatementDoesDecidesOnEveryInterface) {
  v1::Template ddl;
  ddl.set_name("ddl");
  ddl.set_sql("CREATE TABLE IF NOT EXISTS by_template(x)");
  ASSERT_OK(client().RegisterTemplate(ddl));
  const std::pair<v1::Statement, Least> statements[] = {
      {Sql("SELECT * FROM item"), kAnyReader},
      {Sql("WITH n(x) AS (VALUES(1)) INSERT INTO item(body) SELECT x FROM n"), kWriter},
      {Sql("CREATE INDEX IF NOT EXISTS i ON item(body)"), kAdministrator},
      {Sql("DROP TABLE IF EXISTS absent"), kAdministrator},
      {FromTemplate("ddl"), kAdministrator}};
  for (const auto& [statement, least] : statements) {
    for (int role = 0; role < 4; ++role) {
      SCOPED_TRACE(absl::StrCat(statement.sql(), " as ", kRoleNames[role]));
      Client caller = As(role);
      Transaction transaction = least == kAnyReader ? caller.BeginRead() : caller.BeginWrite();
      for (const absl::Status& status :
           {transaction.Commit({statement}).status(), caller.Execute(statement).status(),
            As(role, false).Execute(statement).status()}) {
        ExpectVerdict(role, least, status);
        EXPECT_EQ(status.ok(), role >= least);
      }
    }
  }
  EXPECT_EQ(Rows("SELECT count(*) FROM item"), Lines{"6"});
}

TEST_F(RolesTest, AReaderStoresNothingByOtherMeans) {
  v1::ExecuteRequest keyed = Request(Sql("SELECT 1"));
  keyed.set_idempotency_key("k");
  v1::ExecuteRequest emitting;
  emitting.add_emit()->set_emission_id("e");
  for (const auto& request : {keyed, emitting})
    ExpectVerdict(kAnyReader, kWriter, As(kAnyReader).Execute(request).status());
  v1::SubscribeRequest named;
  named.set_consumer("c");
  ExpectVerdict(
      kAnyReader, kWriter,
      CallRaw(kAnyReader, "/inkwell.v1.OutboxService/Subscribe", named.SerializeAsString())
          .status());
  EXPECT_EQ(Rows("SELECT count(*) FROM sqlite_schema WHERE name LIKE '%inkwell%'"), Lines{"0"});
}

TEST_F(RolesTest, ARelationIsStoredAsATemplateOnlyByAnAdministrator) {
  for (int role = 0; role < 4; ++role)
    ExpectVerdict(role, kAdministrator, As(role).CompileRelation({}, "t").status());
}

TEST_F(RolesTest, HealthNeedsNoToken) { EXPECT_OK(CallRaw(0, "/grpc.health.v1.Health/Check")); }

TEST_F(RolesTest, TheSocketsRoleIsAFlag) {
  Restart({"--socket-role", "READ"});
  EXPECT_OK(Try("SELECT 1"));
  EXPECT_THAT(client().Execute(InsertTag("a")), Fails(Code::kPermissionDenied, "ROLE_TOO_LOW"));
}

TEST_F(RolesTest, NoTokenReachesTheLog) {
  Restart({"--token-file", file_, "--log-level", "debug"});
  for (const bool pipeline : {true, false}) {
    EXPECT_OK(As(kWriter, pipeline).Execute(Sql("DELETE FROM item")));
    ExpectVerdict(0, kAnyReader, As(0, pipeline).Execute(Sql("SELECT 1")).status());
  }
  ExpectVerdict(kWriter, kAdministrator, As(kWriter).CompileRelation({}, "t").status());
  ASSERT_EQ(daemon.Stop(), 0);
  for (const std::string& token : tokens_) {
    EXPECT_THAT(daemon.log(), testing::Not(testing::HasSubstr(token)));
  }
}

TEST_F(RolesTest, TheFileIsPrivateAndHoldsNoToken) {
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(file_).permissions(), perms::owner_read | perms::owner_write);
  EXPECT_THAT(ReadFile(file_), testing::Not(testing::HasSubstr(tokens_[kWriter])));
  const Outcome again = RunCommand(
      {{kCommandProgram, "token", "create", "read", "--role", "admin", "--token-file", file_}});
  EXPECT_EQ(again.out, "");
  EXPECT_THAT(again.err, testing::HasSubstr("already named"));
}

TEST_F(RolesTest, RevokingATokenEndsItsOpenStreams) {
  Client writer = As(kWriter);
  ASSERT_OK(writer.Execute(InsertTag("before")));
  Transaction open = writer.BeginWrite();
  ASSERT_OK(open.Execute(InsertTag("open")));
  RewriteTokens(absl::StrReplaceAll(ReadFile(file_), {{"write write", "# write write"}}),
                "loaded the tokens");
  EXPECT_FALSE(open.Commit().ok());
  EXPECT_THAT(writer.Execute(ReadRequest(Sql("SELECT 1"))), Fails(Code::kUnauthenticated));
  EXPECT_OK(As(kAnyReader).Execute(Sql("SELECT 1")));
  EXPECT_EQ(Tags(), Lines{"before"});
}

TEST_F(RolesTest, AFileAsAnEditorSavesItWorksAndABrokenOneChangesNothing) {
  const std::string clean = ReadFile(file_);
  RewriteTokens("\uFEFF" + absl::StrReplaceAll(absl::AsciiStrToUpper(clean),
                                               {{"\n", " \r\n\r\n"}, {" ", "\t"}}),
                "loaded the tokens");
  EXPECT_OK(As(kAnyReader).Execute(Sql("SELECT 1")));
  RewriteTokens(clean + tokens_[kWriter], "line 4");
  EXPECT_OK(As(kWriter).Execute(InsertTag("a")));
  EXPECT_THAT(daemon.log(), testing::Not(testing::HasSubstr(tokens_[kWriter])));
}

}  // namespace
}  // namespace inkwell::test
