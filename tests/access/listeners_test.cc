// TCP, TLS, the socket's mode, and where settings come from. All listeners are on loopback.
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

using testing::HasSubstr;

class ListenersTest : public testing::Test {
 protected:
  std::string File(std::string_view name) const { return directory_.File(name); }

  Outcome Run(std::vector<std::string> arguments, std::vector<std::string> environment = {}) {
    return RunCommand({std::move(arguments), std::move(environment), directory_.path()});
  }

  // NAME.key, and NAME.pem, which is its own authority.
  void MakeCertificate(const std::string& name) {
    const Outcome made =
        Run({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-nodes", "-subj", "/CN=" + name, "-addext", "subjectAltName=IP:127.0.0.1", "-keyout",
             name + ".key", "-out", name + ".pem"});
    ASSERT_EQ(made.exit_code, 0) << made.err;
  }

  std::string MakeToken(const std::string& role) {
    const std::string out =
        Run({command_, "token", "create", role, "--role", role, "--token-file", "tokens"}).out;
    return out.substr(0, out.find('\n'));
  }

  // Gives the daemon's first address.
  std::string Serve(std::vector<std::string> flags, std::vector<std::string> environment = {}) {
    flags.insert(flags.begin(), daemon_program_);
    environment.emplace_back("INKWELL_DATABASE=test.db");
    daemon_ = Process::Spawn({flags, environment, directory_.path()}).value();
    EXPECT_OK(daemon_->AwaitOutput(Process::kStderr, " (SQLite "));
    const std::string log = daemon_->output(Process::kStderr);
    const size_t start = log.find("test.db on ") + 11;
    return log.substr(start, log.find_first_of(" ,", start) - start);
  }

  std::string Refusal(std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"timeout", "10", daemon_program_, "--database", "refused.db"});
    const Outcome outcome = Run(flags);
    EXPECT_NE(outcome.exit_code, 0);
    return outcome.err;
  }

  static absl::Status Send(ClientOptions options, std::string_view sql = "SELECT 1") {
    options.wait_for_daemon = false;
    return Client(std::move(options)).Execute(Sql(sql)).status();
  }

  TlsOptions Tls(const std::string& server, const std::string& client = "none") {
    return {ReadFile(File(server + ".pem")), ReadFile(File(client + ".pem")),
            ReadFile(File(client + ".key"))};
  }

  const std::string daemon_program_ = std::filesystem::absolute(kDaemonProgram);
  const std::string command_ = std::filesystem::absolute(kCommandProgram);
  const TempDirectory directory_;
  std::unique_ptr<Process> daemon_;
};

TEST_F(ListenersTest, UnsafeOrBrokenSettingsAreRefusedBeforeAnythingIsMade) {
  MakeToken("read");
  MakeCertificate("a");
  MakeCertificate("b");
  EXPECT_THAT(Refusal({"--listen", "127.0.0.1:0"}), HasSubstr("no authentication"));
  EXPECT_THAT(Refusal({"--listen", "127.0.0.1:0", "--tls-cert", "a.pem", "--tls-key", "a.key"}),
              HasSubstr("no authentication"));
  EXPECT_THAT(Refusal({"--listen", "0.0.0.0:0", "--token-file", "tokens"}),
              HasSubstr("clear text"));
  EXPECT_THAT(Refusal({"--listen", "127.0.0.1:0", "--token-file", "absent"}), HasSubstr("absent"));
  EXPECT_THAT(Refusal({"--listen", "127.0.0.1:0", "--token-file", "tokens", "--tls-cert", "a.pem",
                       "--tls-key", "b.key"}),
              HasSubstr("do not match"));
  EXPECT_THAT(Refusal({"--listen", "127.0.0.1:0", "--token-file", "tokens", "--tls-cert", "absent",
                       "--tls-key", "a.key"}),
              HasSubstr("absent"));
  EXPECT_THAT(Refusal({"--listen", "unix:s", "--socket-group", "no-such-group"}),
              HasSubstr("no-such-group"));
  EXPECT_THAT(Refusal({"--listen", "unix:s", "--socket-mode", "999"}), HasSubstr("octal"));
  EXPECT_FALSE(std::filesystem::exists(File("refused.db")));
}

TEST_F(ListenersTest, TcpNeedsATokenWhileTheSocketBesideItDoesNot) {
  const std::string token = MakeToken("read");
  Serve({"--listen", "127.0.0.1:0,unix:s", "--token-file", "tokens"});
  const std::string log = daemon_->output(Process::kStderr);
  const size_t start = log.find("127.0.0.1:");
  const std::string tcp = log.substr(start, log.find(' ', start) - start);
  EXPECT_THAT(Send({.address = tcp}), Fails(Code::kUnauthenticated));
  EXPECT_THAT(Send({.address = tcp, .token = "bad\ntoken"}), Fails(Code::kUnauthenticated));
  EXPECT_OK(Send({.address = tcp, .token = token}));
  EXPECT_OK(Send({.address = "unix:" + File("s")}, "CREATE TABLE t(x)"));
  EXPECT_THAT(Refusal({"--listen", tcp, "--token-file", "tokens"}), HasSubstr("cannot listen"));
}

TEST_F(ListenersTest, TheCommandAndGrpcurlWorkOverTlsWithAToken) {
  const std::string token = MakeToken("admin");
  MakeCertificate("server");
  const std::string address = Serve({"--listen", "127.0.0.1:0", "--token-file", "tokens",
                                     "--tls-cert", "server.pem", "--tls-key", "server.key"});
  const std::vector<std::string> sql = {command_,    "sql",   "SELECT 7 AS n", "--format",  "json",
                                        "--address", address, "--ca",          "server.pem"};
  EXPECT_EQ(Run(sql, {"INKWELL_TOKEN=" + token}).out, "{\"n\":7}\n");
  WriteFile(File("mine"), "\uFEFF" + token + "\r\n");
  EXPECT_EQ(Run(sql, {"INKWELL_TOKEN_FROM=mine"}).out, "{\"n\":7}\n");
  EXPECT_THAT(Run(sql).err, HasSubstr("UNAUTHENTICATED"));
  EXPECT_THAT(Run({"grpcurl", "-cacert", "server.pem", "-H", "authorization: Bearer " + token, "-d",
                   R"({"statements":[{"sql":"SELECT 'over TLS'"}]})", address,
                   "inkwell.v1.DatabaseService/Execute"})
                  .out,
              HasSubstr(R"("text": "over TLS")"));
  EXPECT_FALSE(Send({.address = address, .token = token}).ok());
}

TEST_F(ListenersTest, MutualTlsAdmitsOnlyItsAuthorityWithItsRole) {
  for (const char* name : {"server", "client", "stranger"}) MakeCertificate(name);
  const std::string address = Serve({"--listen", "127.0.0.1:0", "--tls-cert", "server.pem",
                                     "--tls-key", "server.key", "--tls-client-ca", "client.pem"});
  EXPECT_OK(Send({.address = address, .tls = Tls("server", "client")}));
  EXPECT_THAT(Send({.address = address, .tls = Tls("server", "client")}, "CREATE TABLE t(x)"),
              Fails(Code::kPermissionDenied, "ROLE_TOO_LOW"));
  EXPECT_FALSE(Send({.address = address, .tls = Tls("server", "stranger")}).ok());
  EXPECT_FALSE(Send({.address = address, .tls = Tls("server")}).ok());
  EXPECT_FALSE(Send({.address = address, .tls = Tls("stranger", "client")}).ok());
}

TEST_F(ListenersTest, ANewCertificateIsServedWithoutARestart) {
  const std::string token = MakeToken("read");
  MakeCertificate("server");
  const std::string address = Serve({"--listen", "127.0.0.1:0", "--token-file", "tokens",
                                     "--tls-cert", "server.pem", "--tls-key", "server.key"});
  const TlsOptions old = Tls("server");
  Client connected({.address = address, .token = token, .tls = old});
  ASSERT_OK(connected.Execute(Sql("SELECT 1")));
  MakeCertificate("server");
  EXPECT_OK(
      Client({.address = address, .token = token, .tls = Tls("server")}).Execute(Sql("SELECT 1")));
  EXPECT_FALSE(Send({.address = address, .token = token, .tls = old}).ok());
  EXPECT_OK(connected.Execute(Sql("SELECT 1")));
}

TEST_F(ListenersTest, TheSocketGetsItsModeAndGroupAndTheDatabaseDoesNot) {
  const gid_t group = geteuid() == 0 ? 12345 : getegid();
  Serve({"--listen", "unix:s", "--socket-mode", "660", "--socket-group", absl::StrCat(group)});
  struct stat socket, database;
  ASSERT_EQ(stat(File("s").c_str(), &socket) | stat(File("test.db").c_str(), &database), 0);
  EXPECT_EQ(socket.st_mode & 0777, 0660);
  EXPECT_EQ(socket.st_gid, group);
  EXPECT_EQ(database.st_mode & 0777, 0600);
}

TEST_F(ListenersTest, AFlagBeatsAVariableWhichBeatsTheConfigFile) {
  WriteFile(File("conf"),
            "\uFEFFListen = unix:from-file\r\n\r\n# A comment.\r\nsocket_mode = 0640 \r\n");
  EXPECT_EQ(Serve({"--config", "conf"}), "unix:from-file");
  EXPECT_EQ(std::filesystem::status(File("from-file")).permissions(), std::filesystem::perms{0640});
  daemon_.reset();
  EXPECT_EQ(Serve({}, {"INKWELL_CONFIG=conf", "INKWELL_LISTEN=unix:from-variable"}),
            "unix:from-variable");
  daemon_.reset();
  EXPECT_EQ(Serve({"--config", "conf", "--listen", "unix:from-flag"},
                  {"INKWELL_LISTEN=unix:from-variable"}),
            "unix:from-flag");
}

TEST_F(ListenersTest, AMistakeInTheConfigFileOrAVariableIsNamed) {
  WriteFile(File("conf"), "listen = unix:s\nmax-wall-size = 1GiB\n");
  EXPECT_THAT(Refusal({"--config", "conf"}), HasSubstr("max-wall-size"));
  EXPECT_THAT(Refusal({"--listen", "unix:s", "--config", "absent"}), HasSubstr("absent"));
  for (const std::string variable : {"INKWELL_SOCKET_ROLE=reed", "INKWELL_MAX_WAL_SIZE=lots",
                                     "INKWELL_READERS=0", "INKWELL_CONFIG=absent"}) {
    EXPECT_EQ(Run({"timeout", "10", daemon_program_, "--database", "x.db", "--listen", "unix:s"},
                  {variable})
                  .exit_code,
              2)
        << variable;
  }
}

}  // namespace
}  // namespace inkwell::test
