#include "client/internal/session_link.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <algorithm>

namespace inkwell::client_internal {
namespace {

struct ByNonWord {
  static std::string_view Find(std::string_view text, size_t from) {
    const auto in_word = [](unsigned char c) { return absl::ascii_isalnum(c) || c == '_'; };
    const size_t at = std::find_if_not(text.begin() + from, text.end(), in_word) - text.begin();
    return text.substr(at, 1);
  }
};

// The client does not parse SQL, so this errs toward yes.
bool MayBeginTransaction(const v1::Statement& statement) {
  const auto words = absl::StrSplit(statement.sql(), ByNonWord());
  return std::any_of(words.begin(), words.end(), [](std::string_view word) {
    return absl::EqualsIgnoreCase(word, "begin") || absl::EqualsIgnoreCase(word, "savepoint");
  });
}

}  // namespace

SessionLink::SessionLink(Dispatcher& dispatcher, const SqlSessionOptions& options,
                         v1::SqlState state)
    : dispatcher_(dispatcher),
      idle_timeout_ms_(options.idle_timeout.transform(IdleTimeoutMs).value_or(0)),
      state_(std::move(state)) {}

SessionLink::~SessionLink() { LetGo(); }

uint64_t SessionLink::NewTurn() {
  canceller_.cancelled = false;
  return ++turn_;
}

absl::StatusOr<v1::SqlResponse> SessionLink::Send(uint64_t turn, v1::SqlRequest& request,
                                                  CallOptions options) {
  if (turn != turn_) return kCancelled("the session has gone on to other statements");
  Complete(request);
  absl::StatusOr<v1::SqlResponse> response =
      dispatcher_.Await<v1::SqlResponse>(kSqlMethod, request, options, &canceller_);
  Settle(request, response.status(),
         response.ok() ? *response : v1::SqlResponse::default_instance());
  return response;
}

void SessionLink::Complete(v1::SqlRequest& request) const {
  *request.mutable_state() = state_;
  request.set_idle_timeout_ms(idle_timeout_ms_);
}

void SessionLink::Settle(const v1::SqlRequest& request, const absl::Status& status,
                         const v1::SqlResponse& response) {
  if (!status.ok()) return NoteUnanswered(request, status);
  state_ = response.state();
}

// The caller may take itself to be in a transaction, so its next statements must not commit alone.
void SessionLink::NoteUnanswered(const v1::SqlRequest& request, const absl::Status& failure) {
  const bool was_outside = state_.transaction() == v1::SqlState::TRANSACTION_UNSPECIFIED;
  const bool was_refused = absl::IsInvalidArgument(failure) || kRequestTooLarge.Is(failure);
  if (!was_outside && was_refused) return;
  LetGo();
  if (!was_outside || std::ranges::any_of(request.statements(), MayBeginTransaction)) {
    state_.set_transaction(v1::SqlState::TRANSACTION_FAILED);
  }
}

void SessionLink::DropResults(uint64_t turn) {
  if (turn == turn_ && state_.transaction() == v1::SqlState::TRANSACTION_UNSPECIFIED) LetGo();
}

void SessionLink::LeaveTransaction() {
  LetGo();
  state_.clear_transaction();
}

void SessionLink::LetGo() {
  if (state_.handle() == 0) return;
  v1::SqlRequest request;
  request.mutable_state()->set_handle(state_.handle());
  request.mutable_state()->set_transaction(v1::SqlState::TRANSACTION_FAILED);
  dispatcher_.Start<v1::SqlResponse>(kSqlMethod, request, nullptr, {});
  state_.clear_handle();
}

}  // namespace inkwell::client_internal
