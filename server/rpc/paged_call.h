#pragma once

#include <optional>

#include "server/rpc/session_call.h"

namespace inkwell::server {

// Streams the pages of one read from one snapshot. It works one page ahead of the client.
//
// A `Pager` is made from its `Request`, and has
// `absl::StatusOr<bool> NextPage(storage::Connection&, std::string& serialised_response)`, which
// says whether more follow.
template <typename Request, typename Pager>
class PagedCall final : public SessionCall {
 public:
  explicit PagedCall(const Endpoint& endpoint) : SessionCall(endpoint) {}

 private:
  void OnMessage(ReceivedBytes message) override {
    Receive<Request>(std::move(message), [this](absl::StatusOr<const Request*> request) {
      if (!request.ok()) return Finish(request.status());
      request_ = *request;
      Begin(storage::Engine::Side::kRead);
    });
  }
  void OnEndOfInput() override { Finish(storage::kInvalidRequest("the call has no request")); }
  void OnReplyQueued() override {
    page_wanted_ = true;
    OnWritten(0);
  }
  void OnWritten(size_t /*bytes*/) override {
    if (unsent_messages() <= 1 && std::exchange(page_wanted_, false)) Step();
  }

  absl::StatusOr<Then> RunStep(storage::Connection& connection) override {
    if (!pager_) pager_.emplace(*request_);
    std::string page;
    ABSL_ASSIGN_OR_RETURN(const bool more, pager_->NextPage(connection, page));
    ABSL_RETURN_IF_ERROR(SetReply(std::move(page)));
    return more ? Then::kContinue : Then::kCommit;
  }
  void LeaveConnection() override { pager_.reset(); }

  const Request* request_ = nullptr;
  std::optional<Pager> pager_;
  bool page_wanted_ = false;
};

}  // namespace inkwell::server
