#pragma once

#include <grpcpp/support/status.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "client/internal/policy.h"

namespace inkwell::client_internal {

// One attempt at an RPC, on either transport. It never blocks, and is not thread-safe.
class Link {
 public:
  class Owner {
   public:
    // `bytes` last as long as `keeper`.
    virtual void OnMessage(const std::shared_ptr<const void>& keeper, std::string_view bytes) = 0;

   protected:
    ~Owner() = default;
  };

  // The tag of an event.
  class Event {
   public:
    // Gives the link that it was for.
    virtual Link& Handle(bool ok) = 0;

   protected:
    ~Event() = default;
  };

  struct Rpc {
    const char* path;
    bool unary = false;
    std::optional<Deadline> deadline;
    // If so, a unary request may leave before it is known that the daemon is still there.
    bool connection_just_answered = false;
  };

  explicit Link(Owner& owner) : owner_(owner) {}
  Link(const Link&) = delete;
  virtual ~Link() = default;

  Owner& owner() const { return owner_; }

  // Only once a daemon has been reached, so what was never written is known not to have run.
  virtual bool writable() const = 0;
  virtual void Write(std::string message) = 0;
  // Leads to an ending, later.
  virtual void Cancel() = 0;

  // Once it expects no more events, and so may be destroyed.
  virtual std::optional<grpc::Status> ending() const = 0;
  virtual bool reached_daemon() const = 0;
  // If so, a failure may only mean that the daemon has restarted since the last call.
  virtual bool reused_connection() const { return false; }

 private:
  Owner& owner_;
};

}  // namespace inkwell::client_internal
