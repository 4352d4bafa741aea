#include "server/http/http_server.h"

#include <absl/synchronization/notification.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <list>

#include "server/http/site.h"
#include "server/http/tls_context.h"

namespace inkwell::server {

using http::Async;
namespace asio = boost::asio;

class HttpServer::Parts {
 public:
  Parts(const Flags& flags, std::vector<http::HttpLoop*> loops)
      : loops_(std::move(loops)),
        tls_(flags),
        streams_(flags.call_limits.max_calls,
                 2 * std::max(flags.settings.read_idle_timeout, flags.settings.write_idle_timeout)),
        site_(flags.http_allow_origins, streams_) {}

  ~Parts() {
    loops_.front()->Post([this, place = std::move(places_)] {
      for (Acceptor& acceptor : acceptors_) acceptor.close();
    });
    for (http::HttpLoop* loop : loops_) loop->CloseConnections();
    all_ended_.WaitForNotification();
    streams_.CloseAll();
  }

  absl::Status Listen(HostPort& address, size_t max_connections) try {
    ABSL_RETURN_IF_ERROR(tls_.ReloadIfChanged());
    max_connections_ = max_connections;
    asio::io_context& context = loops_.front()->context();
    const std::string_view host = absl::StripSuffix(absl::StripPrefix(address.host, "["), "]");
    for (const auto& found :
         asio::ip::tcp::resolver(context).resolve(host, "0", asio::ip::resolver_base::passive)) {
      if (TryToBind({found.endpoint().address(), static_cast<uint16_t>(address.port)})) {
        address.port = acceptors_.back().local_endpoint().port();
      }
    }
    if (acceptors_.empty()) return absl::UnavailableError("this machine has no such address");
    for (Acceptor& acceptor : acceptors_) Spawn(*loops_.front(), Accept(acceptor, places_));
    return absl::OkStatus();
  } catch (const boost::system::system_error& error) {
    return absl::UnavailableError(error.code().message());
  }

  // gRPC reads the same files, and logs what is wrong with them.
  void Refresh() {
    tls_.ReloadIfChanged().IgnoreError();
    streams_.CloseExpired();
  }

 private:
  using Acceptor = asio::ip::tcp::acceptor;
  using Place = std::shared_ptr<absl::Notification>;

  static void Spawn(http::HttpLoop& loop, Async<> work) {
    asio::co_spawn(loop.context().get_executor(), std::move(work),
                   [](const std::exception_ptr& fault) {
                     if (fault) std::rethrow_exception(fault);
                   });
  }

  // A name may stand for addresses that the machine lacks, as "localhost" does without IPv6.
  bool TryToBind(const asio::ip::tcp::endpoint& endpoint) try {
    const auto is_same = [&](const Acceptor& other) { return other.local_endpoint() == endpoint; };
    if (std::ranges::any_of(acceptors_, is_same)) return false;
    acceptors_.emplace_back(loops_.front()->context(), endpoint);
    return true;
  } catch (const boost::system::system_error& error) {
    if (error.code() == std::errc::address_not_available ||
        error.code() == std::errc::address_family_not_supported) {
      return false;
    }
    throw;
  }

  // A connection past the limit is closed before anything is read.
  Async<> Accept(Acceptor& acceptor, Place place) {
    for (size_t count = 0; acceptor.is_open(); ++count) {
      http::HttpLoop& loop = *loops_[count % loops_.size()];
      http::Tcp tcp(loop.context());
      boost::system::error_code error;
      co_await acceptor.async_accept(tcp, asio::redirect_error(error));
      if (error) {  // Such as a shortage of descriptors.
        asio::steady_timer pause(acceptor.get_executor(), std::chrono::milliseconds(10));
        co_await pause.async_wait();
      } else if (place.use_count() - 1 - acceptors_.size() < max_connections_) {
        Spawn(loop, Serve(loop, std::move(tcp), place));
      }
    }
  }

  Async<> Serve(http::HttpLoop& loop, http::Tcp tcp, Place /*place*/) {
    http::Connection connection(loop, std::move(tcp), tls_.current());
    while (co_await connection.NextRequest()) co_await site_.Answer(connection);
  }

  const std::vector<http::HttpLoop*> loops_;
  http::TlsContext tls_;
  http::Streams streams_;
  const http::Site site_;
  std::list<Acceptor> acceptors_;
  size_t max_connections_ = 0;
  absl::Notification all_ended_;
  // Each acceptor and each connection has a copy.
  Place places_{&all_ended_, [](absl::Notification* all_ended) { all_ended->Notify(); }};
};

HttpServer::HttpServer(const Flags& flags, Shared& shared, storage::Engine& engine,
                       std::vector<Loop::Readers> readers,
                       std::vector<std::unique_ptr<Loop>>& loops) {
  std::vector<http::HttpLoop*> own;
  for (Loop::Readers& each : readers) {
    loops.emplace_back(own.emplace_back(new http::HttpLoop(shared, engine, std::move(each))));
  }
  parts_ = std::make_unique<Parts>(flags, std::move(own));
}

HttpServer::~HttpServer() = default;

absl::Status HttpServer::Listen(HostPort& address, size_t max_connections) {
  absl::Status status = parts_->Listen(address, max_connections);
  if (status.ok()) return status;
  return kCannotListen("cannot listen on ", address.host, ":", address.port, ": ",
                       status.message());
}

void HttpServer::Refresh() { parts_->Refresh(); }

}  // namespace inkwell::server
