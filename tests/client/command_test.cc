#include <string>
#include <vector>

#include "tests/support/fixture.h"

namespace inkwell::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class CommandTest : public DaemonTest {
 protected:
  std::string Printed(const std::vector<std::string>& arguments) {
    const Outcome outcome = Inkwell(arguments);
    EXPECT_EQ(outcome.exit_code, 0);
    EXPECT_EQ(outcome.err, "");
    return outcome.out;
  }

  std::string Json(const std::string& sql) { return Printed({"sql", sql, "--format", "json"}); }

  std::string Complaint(int exit_code, const std::vector<std::string>& arguments) {
    const Outcome outcome = Inkwell(arguments);
    EXPECT_EQ(outcome.exit_code, exit_code);
    EXPECT_EQ(outcome.out, "");
    return outcome.err;
  }
};

TEST_F(CommandTest, ATableIsAlignedByDisplayWidth) {
  EXPECT_EQ(Printed({"sql",
                     "SELECT '日本語' AS name, 1 AS n, x'00ff' AS other UNION ALL "
                     "SELECT 'é', 100, NULL"}),
            "name    n    other\n"
            "------  ---  -------\n"
            "日本語    1  x'00ff'\n"
            "é       100  NULL\n");
}

TEST_F(CommandTest, ATableGoesOnPastTheRowsThatSetItsWidths) {
  const std::string table = Printed(
      {"sql", "WITH c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT 20000) SELECT n FROM c"});
  EXPECT_EQ(std::ranges::count(table, '\n'), 20002);
  EXPECT_THAT(table, testing::EndsWith("\n20000\n"));
}

TEST_F(CommandTest, JsonKeepsEveryValueExact) {
  EXPECT_EQ(Json("SELECT column1 AS v FROM (VALUES (9007199254740993), (9223372036854775807), "
                 "(-9223372036854775808), (0.1 + 0.2), (2.0), (-9e999), (NULL), ('a\"'), "
                 "(x'00ff'), (CAST(x'ff' AS TEXT)))"),
            R"({"v":9007199254740993}
{"v":9223372036854775807}
{"v":-9223372036854775808}
{"v":0.30000000000000004}
{"v":2.0}
{"v":{"real":"-Infinity"}}
{"v":null}
{"v":"a\""}
{"v":{"blob":"AP8="}}
{"v":{"malformed_text":"/w=="}}
)");
  EXPECT_EQ(Json("SELECT 1 AS a, 2 AS a, 3 AS \"a:2\""), "{\"a\":1,\"a:3\":2,\"a:2\":3}\n");
}

TEST_F(CommandTest, ControlCharactersNeverReachTheTerminal) {
  const std::string sql = "SELECT char(27, 10, 155, 0) AS \"\a\"";
  EXPECT_EQ(Printed({"sql", sql}), "\\u0007\n--------------------\n\\u001b\\n\\u009b\\u0000\n");
  EXPECT_EQ(Json(sql), "{\"\\u0007\":\"\\u001b\\n\\u009b\\u0000\"}\n");
  EXPECT_THAT(Complaint(1, {"sql", "SELECT * FROM \"\x1b[2J\""}), HasSubstr("\\u001b[2J"));
}

TEST_F(CommandTest, ParametersGoToTheStatementsThatNameThem) {
  EXPECT_EQ(Printed({"sql", "--format=json", "--param", "t=a=b,c", "--param", "i:int=-5", "--param",
                     "r:real=0.5", "--param", "b:blob=00ff", "--param", "n:null", "--param",
                     "id:result=2", "CREATE TABLE t (a$i DEFAULT ':t' /* :r */) -- :b",
                     "INSERT INTO t VALUES (@i) RETURNING rowid AS id",
                     "SELECT :t AS t, $i AS i, :r AS r, :b AS b, :n AS n, :id AS id"}),
            R"({"rows_changed":0}
{"id":1}
{"t":"a=b,c","i":-5,"r":0.5,"b":{"blob":"AP8="},"n":null,"id":1}
)");
}

TEST_F(CommandTest, AFailedExpectationUndoesEveryStatement) {
  std::vector<std::string> arguments = {"sql", "INSERT INTO item (tag) VALUES ('a')",
                                        "UPDATE item SET tag = 'b'", "--expect", "2=0"};
  EXPECT_THAT(Complaint(1, arguments), HasSubstr("statement 2"));
  EXPECT_THAT(Tags(), IsEmpty());
  arguments.back() = "2=1";
  EXPECT_EQ(Printed(arguments), "1 row changed\n1 row changed\n");
  EXPECT_THAT(Tags(), ElementsAre("b"));
}

TEST_F(CommandTest, ABadArgumentIsNamed) {
  const std::pair<std::string, std::string> cases[] = {
      {"--param=a:int=9223372036854775808", "64-bit integer"},
      {"--param=a:real=1e999", "floating-point"},
      {"--param=a:blob=0", "hexadecimal"},
      {"--param=a:money=1", "unknown type"},
      {"--param=a", "NAME=TEXT"},
      {"--param=b=1", "no statement has :b"},
      {"--expect=2=1", "from 1 to 1"},
      {"--timeout=soon", "--timeout"},
      {"--format=xml", "--format"},
  };
  for (const auto& [argument, cause] : cases) {
    EXPECT_THAT(Complaint(2, {"sql", "SELECT :a", argument}), HasSubstr(cause));
  }
  EXPECT_THAT(Complaint(2, {"sqll"}), HasSubstr("sqll"));
}

TEST_F(CommandTest, AnAbsentDaemonIsNamed) {
  const std::string address = "unix:" + daemon.directory().File("absent.sock");
  EXPECT_THAT(Complaint(1, {"sql", "SELECT 1", "--address", address}), HasSubstr(address));
}

TEST_F(CommandTest, OutputThatCannotBeWrittenIsAFailure) {
  const Outcome outcome =
      RunCommand({.arguments = {"sh", "-c", "\"$0\" sql 'SELECT 1' >/dev/full", kCommandProgram},
                  .environment = {"INKWELL_ADDRESS=" + daemon.address()}});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("standard output"));
}

}  // namespace
}  // namespace inkwell::test
