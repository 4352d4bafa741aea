#include <poll.h>

#include <deque>
#include <thread>

#include "tests/overload/overload_fixture.h"
#include "tests/support/raw_http.h"

namespace inkwell::test {
namespace {

using testing::HasSubstr;

class HttpOverloadTest : public OverloadTest {
 protected:
  void Serve(std::vector<std::string> flags = {}) {
    flags.append_range(HttpFlags(daemon));
    RestartWith(std::move(flags));
    port_ = HttpPort(daemon);
  }

  RawHttp Sent(std::string_view bytes) const {
    RawHttp http(port_);
    http.Send(bytes);
    return http;
  }

  void ExpectServedOverHttp() const {
    EXPECT_THAT(Sent(PostOfSql("SELECT 6 * 7")).Read().body, HasSubstr(R"("value":"42")"));
  }

  // Sends `request` from many connections at once, and counts the responses that have `success`.
  // All others must name a limit on memory.
  int CountSuccesses(const std::string& request, std::string_view success) const {
    std::atomic<int> successes = 0;
    std::vector<std::jthread> senders(QuickOrLong(40, 300));
    for (std::jthread& sender : senders) {
      sender = std::jthread([&] {
        const RawHttp::Response response = Sent(request).Read();
        if (response.body.contains(success)) return void(++successes);
        if (response.code == 0) return;  // It was too slow, while memory was short.
        EXPECT_THAT(response.body.substr(0, 1000), HasSubstr("--max-"));
      });
    }
    senders.clear();
    return successes;
  }

 private:
  int port_ = 0;
};

TEST_F(HttpOverloadTest, LargeBodiesThatArriveTogetherAreAnsweredOrRefused) {
  Serve();
  const size_t size = MaxRequestSize() - 1000;
  const std::string request =
      PostOfSql("SELECT length(?)",
                absl::StrCat(R"({"type":"text","value":")", std::string(size, 'x'), "\"}"));
  EXPECT_GT(CountSuccesses(request, absl::StrCat(size)), 0);
  ExpectServedOverHttp();
}

TEST_F(HttpOverloadTest, BodiesThatGrowWhenParsedAreRefused) {
  Serve();
  std::string body = R"({"requests":[],"padding":[0)";
  while (body.size() < MaxRequestSize() - 10) body += ",0";
  body += "]}";
  EXPECT_EQ(CountSuccesses(PostHead("/v2/pipeline", body.size()) + body, "baton"), 0);
  ExpectServedOverHttp();
}

TEST_F(HttpOverloadTest, EndlessResultsAreRefused) {
  Serve();
  const std::string request = PostOfSql(
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT zeroblob(999) FROM "
      "n");
  EXPECT_EQ(CountSuccesses(request, "affected_row_count"), 0);
  ExpectServedOverHttp();
}

TEST_F(HttpOverloadTest, SendersThatStallInALargeBodyMakeWayForOthers) {
  Serve({"--read-idle-timeout=1h"});
  std::vector<pollfd> watched;
  std::deque<RawHttp> stalled;
  for (size_t held = 0; held < MaxCallMemory() / 4 * 3; held += MaxRequestSize() / 2) {
    const std::string half(MaxRequestSize() / 2, ' ');
    stalled.push_back(Sent(PostHead("/v2/pipeline", MaxRequestSize()) + half));
    watched.push_back({.fd = stalled.back().descriptor(), .events = POLLRDHUP});
  }
  ExpectServedOverHttp();
  EXPECT_GT(poll(watched.data(), watched.size(), -1), 0);
}

TEST_F(HttpOverloadTest, ClientsThatDoNotReadHoldBoundedMemory) {
  Serve();
  std::deque<RawHttp> deaf;
  for (int i = 0; i < QuickOrLong(60, 500); ++i) {
    deaf.push_back(Sent(PostOfSql("SELECT zeroblob(3000000) UNION ALL SELECT zeroblob(3000000)")));
  }
  for (const RawHttp& http : deaf) {
    pollfd answered{.fd = http.descriptor(), .events = POLLIN};
    ASSERT_EQ(poll(&answered, 1, -1), 1);
  }
  ExpectServedOverHttp();
}

TEST_F(HttpOverloadTest, SilentConnectionsAreLimitedAndThenClosed) {
  Serve({"--max-connections=50", "--read-idle-timeout=1s"});
  std::deque<RawHttp> silent;
  for (int i = 0; i < 200; ++i) silent.push_back(Sent(i % 2 == 0 ? "" : "GET / HT"));
  for (const RawHttp& http : silent) EXPECT_EQ(http.Read().code, 0);
}

TEST_F(HttpOverloadTest, StreamsThatAreNeverClosedMakeWayForNewOnes) {
  Serve({"--max-calls=100"});
  const std::string unclosed = PostOfSql("SELECT 1", "", /*close=*/false);
  const RawHttp http = Sent(unclosed);
  const std::string first = http.Read().body;
  for (int i = 0; i < QuickOrLong(200, 200'000); ++i) {
    ASSERT_TRUE(http.Send(unclosed));
    ASSERT_THAT(http.Read().body, HasSubstr(R"("type":"ok")"));
  }
  const std::string again = R"({"requests":[],)" + first.substr(first.find(R"("baton")"));
  EXPECT_THAT(Sent(PostHead("/v2/pipeline", again.size()) + again).Read().body,
              HasSubstr("STREAM_EXPIRED"));
}

}  // namespace
}  // namespace inkwell::test
