#include "client/internal/links.h"

#include <sys/stat.h>

#include <cerrno>

#include "base/busy_poll.h"
#include "base/transport.h"
#include "base/unix_address.h"
#include "client/internal/framed_link.h"
#include "client/internal/grpc_link.h"
#include "client/internal/grpc_owner.h"

namespace inkwell::client_internal {
namespace {

// One poll of gRPC serves one socket of the process, and yields no event if that was not ours.
constexpr int kEmptyPollsToCatchUp = 4;

std::unexpected<grpc::Status> NoDaemon(const absl::Status& cause) {
  return std::unexpected(grpc::Status(grpc::StatusCode::UNAVAILABLE, std::string(cause.message())));
}

}  // namespace

Links::Links(Connection& connection) : connection_(connection) {
  const ClientOptions& options = connection.options();
  const std::string_view path = SocketPathOf(options.address).value_or("");
  // gRPC reads the address as a URI, in which these have a meaning.
  const bool is_plain_path = !path.starts_with("//") && path.find_first_of("%?#") == path.npos;
  if (options.use_pipeline && !options.tls && is_plain_path) socket_path_ = path;
}

Links::~Links() {
  if (!queue_) return;
  queue_->Shutdown();
  while (inkwell::AwaitEvent(*queue_)) {
  }
}

// Where others may create files, one of them could have put a socket beside that of the daemon.
absl::StatusOr<Descriptor> Links::ConnectToFramedSocket() const {
  const std::string framed_path = FramedSocketPath(socket_path_);
  struct stat of_grpc{};
  struct stat of_framed{};
  if (stat(socket_path_.c_str(), &of_grpc) != 0) return absl::ErrnoToStatus(errno, socket_path_);
  if (lstat(framed_path.c_str(), &of_framed) != 0) return absl::ErrnoToStatus(errno, framed_path);
  if (of_framed.st_uid != of_grpc.st_uid || !S_ISSOCK(of_framed.st_mode)) {
    return absl::ErrnoToStatus(EPERM, framed_path);
  }
  return ConnectToSocket(framed_path);
}

std::expected<std::unique_ptr<Link>, grpc::Status> Links::Open(Link::Owner& owner,
                                                               const Link::Rpc& rpc) {
  if (!socket_path_.empty() && (open_ == 0 || framed_)) {
    absl::StatusOr<Descriptor> framed = ConnectToFramedSocket();
    if (!framed.ok() && open_ == 0) {
      if (const auto other = ConnectToSocket(socket_path_); !other.ok()) {
        return NoDaemon(other.status());
      }
      framed = ConnectToFramedSocket();  // The daemon may have started just now.
    }
    if (framed.ok()) {
      const int descriptor = framed->get();
      auto link =
          std::make_unique<FramedLink>(owner, connection_, rpc, *std::move(framed), poller_);
      if (!poller_.Watch(descriptor, static_cast<Link::Event*>(link.get()))) {
        return NoDaemon(absl::ErrnoToStatus(errno, "cannot wait for the socket"));
      }
      framed_ = true;
      ++open_;
      return link;
    }
    if (open_ > 0) return NoDaemon(framed.status());
  }
  if (const absl::Status usable = ClaimGrpc(); !usable.ok()) {
    return std::unexpected(ToGrpcStatus(usable));
  }
  if (!queue_) queue_.emplace();
  framed_ = false;
  ++open_;
  return std::make_unique<GrpcLink>(owner, connection_, *queue_, rpc);
}

std::optional<QueueEvent> Links::TakeFramedEvent(std::chrono::milliseconds timeout) {
  Poller::Event event;
  if (poller_.Wait({&event, 1}, timeout).empty()) return std::nullopt;
  return QueueEvent{event.tag, !event.input_closed};
}

std::optional<QueueEvent> Links::AwaitEvent(std::chrono::milliseconds timeout) {
  const std::chrono::nanoseconds busy_poll = connection_.options().busy_poll;
  if (!framed_) {
    return inkwell::AwaitEvent(*queue_, busy_poll,
                               gpr_time_from_millis(timeout.count(), GPR_TIMESPAN));
  }
  std::optional<QueueEvent> event;
  const auto take = [&] { return (event = TakeFramedEvent({})).has_value(); };
  return BusyPoll(busy_poll, take) ? event : TakeFramedEvent(timeout);
}

void Links::TakeEvents(absl::FunctionRef<void(QueueEvent)> handle) {
  for (int empty_polls = 0; empty_polls < (framed_ ? 1 : kEmptyPollsToCatchUp);) {
    const std::optional<QueueEvent> event = framed_ ? TakeFramedEvent({}) : TakeReadyEvent(*queue_);
    event ? handle(*event) : (void)++empty_polls;
  }
}

}  // namespace inkwell::client_internal
