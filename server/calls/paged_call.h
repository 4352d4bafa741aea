#pragma once

#include <atomic>
#include <optional>

#include "server/calls/session_call.h"

namespace inkwell::server {

// Streams the pages of one read from one snapshot. It works a few pages ahead of the client.
//
// A `Pager` is made from its `Request`, and has
// `absl::StatusOr<bool> NextPage(storage::Connection&, std::string& serialised_response)`, which
// says whether more follow.
template <typename Request, typename Pager>
class PagedCall final : public SessionCall {
 public:
  explicit PagedCall(Arrival arrival) : SessionCall(std::move(arrival)) {}

 private:
  static constexpr size_t kMaxBytesAhead = 384 * storage::kKiB;

  void OnMessage(Received message) override {
    Receive<Request>(std::move(message), [this](absl::StatusOr<const Request*> request) {
      if (!request.ok()) return Finish(request.status());
      request_ = *request;
      Begin(storage::Engine::Side::kRead);
    });
  }
  void OnWritten(size_t bytes) override {
    const size_t before = bytes_ahead_.fetch_sub(bytes);
    if (before >= kMaxBytesAhead && before - bytes < kMaxBytesAhead) Step();
  }

  absl::StatusOr<Then> RunStep(storage::Connection& connection) override {
    if (!pager_) pager_.emplace(*request_);
    std::string page;
    ABSL_ASSIGN_OR_RETURN(const bool more, pager_->NextPage(connection, page));
    const size_t ahead = bytes_ahead_ += page.size();
    ABSL_RETURN_IF_ERROR(SetReply(std::move(page)));
    if (!more) return Then::kCommit;
    return ahead < kMaxBytesAhead ? Then::kContinueAtOnce : Then::kContinue;
  }
  void LeaveConnection() override { pager_.reset(); }

  const Request* request_ = nullptr;
  std::optional<Pager> pager_;
  std::atomic<size_t> bytes_ahead_ = 0;  // Made, and not yet sent.
};

}  // namespace inkwell::server
