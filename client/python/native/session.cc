#include "client/python/native/session.h"

#include "client/python/native/values.h"

namespace inkwell::python {

Session::~Session() {
  if (generation_ != Channel::Generation()) Leak(link_);
  if (!link_ || !busy()) return;
  // The response may have the handle of a transaction, which the link then lets go of.
  v1::SqlResponse response;
  const absl::Status status = StopAndFinish(response);
  link_->Settle(request_, status, response);
}

// The transaction of a parent process is not the child's to go on with, nor to end.
client_internal::SessionLink& Session::link() {
  if (generation_ == Channel::Generation()) return *link_;
  generation_ = Channel::Generation();
  v1::SqlState state;
  if (const client_internal::SessionLink* const parents = link_.release()) {
    state = parents->state();
    state.clear_handle();
    if (state.transaction() != v1::SqlState::TRANSACTION_UNSPECIFIED) {
      state.set_transaction(v1::SqlState::TRANSACTION_FAILED);
    }
  }
  // A person at a prompt, or a loop over a cursor, may pause for as long as the daemon allows.
  link_ = std::make_unique<client_internal::SessionLink>(
      channel().parts().dispatcher, SqlSessionOptions{absl::InfiniteDuration()}, std::move(state));
  return *link_;
}

void Session::Start(std::string_view prelude, std::string_view sql, nb::handle parameters) {
  v1::Statement statement;
  statement.set_sql(sql);
  statement.set_pack_rows(true);
  if (nb::isinstance<nb::dict>(parameters)) {
    for (const auto [name, value] : nb::borrow<nb::dict>(parameters)) {
      v1::Binding& binding = *statement.add_bindings();
      binding.set_name(Utf8Of(name));
      SetValue(value, *binding.mutable_value());
    }
  } else {
    for (const nb::handle value : parameters) SetValue(value, *statement.add_args());
  }
  Send(prelude, std::move(statement));
}

void Session::StartBatch(std::string_view prelude, std::string_view sql, Batches& batches) {
  v1::Statement statement;
  statement.set_sql(sql);
  statement.set_pack_rows(true);
  batches.MoveTo(statement);
  Send(prelude, std::move(statement));
}

void Session::Send(std::string_view prelude, v1::Statement statement) {
  RequireIdle();
  request_.Clear();
  if (!prelude.empty()) request_.add_statements()->set_sql(prelude);
  *request_.add_statements() = std::move(statement);
  turn_ = link().NewTurn();
  link().Complete(request_);
  Slot::Start(client_internal::kSqlMethod, request_, client_internal::Effect::kWrite);
}

void Session::Resume() {
  RequireIdle();
  request_.set_resume(true);
  link().Complete(request_);
  Slot::Start(client_internal::kSqlMethod, request_, client_internal::Effect::kWrite);
}

std::shared_ptr<v1::SqlResponse> Session::Finish() {
  auto response = std::make_shared<v1::SqlResponse>();
  std::optional<nb::python_error> signal;
  const absl::Status status = Slot::Finish(*response, signal);
  link().Settle(request_, status, *response);
  if (signal) {
    DropResults();
    throw *std::move(signal);
  }
  if (!status.ok()) {
    response->Clear();
    *response->mutable_error() = ToError(status);
  }
  return response;
}

void Session::Abandon() {
  Stop();
  if (busy()) Finish();
  DropResults();
}

void Session::DropResults() { link().DropResults(turn_); }

}  // namespace inkwell::python
