#include "client/client.h"

#include <utility>

#include "client/internal/dispatcher.h"
#include "client/internal/only_result.h"
#include "client/internal/query_stream.h"
#include "client/internal/server_stream.h"
#include "client/internal/transaction_stream.h"
#include "inkwell/v1/database.grpc.pb.h"
#include "inkwell/v1/pipeline.pb.h"

namespace inkwell {
namespace {

using client_internal::Method;

constexpr Method kExecute{"/inkwell.v1.DatabaseService/Execute", v1::Call::kExecuteFieldNumber};
constexpr Method kDescribe{"/inkwell.v1.DatabaseService/Describe"};
constexpr Method kRegisterTemplate{"/inkwell.v1.DatabaseService/RegisterTemplate"};
constexpr Method kListTemplates{"/inkwell.v1.DatabaseService/ListTemplates"};
constexpr Method kDeleteTemplate{"/inkwell.v1.DatabaseService/DeleteTemplate"};
constexpr Method kCommit{"/inkwell.v1.CommitService/Commit", v1::Call::kCommitFieldNumber};
constexpr Method kReconcile{"/inkwell.v1.CommitService/Reconcile"};
constexpr Method kGetItem{"/inkwell.v1.CommitService/GetItem", v1::Call::kGetItemFieldNumber};

}  // namespace

Client::Client(ClientOptions options)
    : connection_(std::make_shared<client_internal::Connection>(std::move(options))),
      dispatcher_(std::make_unique<client_internal::Dispatcher>(connection_)) {}
Client::Client(Client&&) noexcept = default;

Client& Client::operator=(Client&& other) noexcept {
  if (this == &other) return *this;
  if (dispatcher_) dispatcher_->Close();
  connection_ = std::move(other.connection_);
  dispatcher_ = std::move(other.dispatcher_);
  return *this;
}

// The last callbacks may still call this client, so they run while its members are whole.
Client::~Client() {
  if (dispatcher_) dispatcher_->Close();
}

absl::StatusOr<v1::ExecuteResponse> Client::Execute(const v1::ExecuteRequest& request,
                                                    CallOptions options) {
  return dispatcher_->Await<v1::ExecuteResponse>(kExecute, request, options);
}

absl::StatusOr<v1::StatementResult> Client::Execute(v1::Statement statement, CallOptions options) {
  return client_internal::OnlyResult(Execute(Request(std::move(statement)), options));
}

void Client::Execute(const v1::ExecuteRequest& request, Callback<v1::ExecuteResponse> done,
                     CallOptions options) {
  dispatcher_->Start<v1::ExecuteResponse>(kExecute, request, std::move(done), options);
}

absl::StatusOr<v1::CommitResponse> Client::Commit(const v1::CommitRequest& request,
                                                  CallOptions options) {
  return dispatcher_->Await<v1::CommitResponse>(kCommit, request, options);
}

void Client::Commit(const v1::CommitRequest& request, Callback<v1::CommitResponse> done,
                    CallOptions options) {
  dispatcher_->Start<v1::CommitResponse>(kCommit, request, std::move(done), options);
}

absl::StatusOr<v1::ReconcileResponse> Client::Reconcile(const v1::Address& receipt_address,
                                                        std::string_view fingerprint,
                                                        CallOptions options) {
  v1::ReconcileRequest request;
  *request.mutable_receipt_address() = receipt_address;
  request.set_fingerprint(fingerprint);
  return dispatcher_->Await<v1::ReconcileResponse>(kReconcile, request, options);
}

absl::StatusOr<std::optional<v1::Item>> Client::GetItem(const v1::Address& address,
                                                        CallOptions options) {
  v1::GetItemRequest request;
  *request.mutable_address() = address;
  ABSL_ASSIGN_OR_RETURN(auto response,
                        dispatcher_->Await<v1::GetItemResponse>(kGetItem, request, options));
  if (!response.has_item()) return std::nullopt;
  return std::move(*response.mutable_item());
}

RowStream Client::Query(v1::Statement statement, CallOptions options) {
  v1::QueryRequest request;
  *request.mutable_statement() = std::move(statement);
  request.mutable_statement()->set_pack_rows(true);
  return RowStream(OpenQuery(connection_, std::move(request), options));
}

Transaction Client::BeginWrite(const TransactionOptions& options) {
  return Transaction(std::make_unique<client_internal::TransactionStream>(
      connection_, v1::TransactRequest::BEGIN_WRITE, options));
}

Transaction Client::BeginRead(const TransactionOptions& options) {
  return Transaction(std::make_unique<client_internal::TransactionStream>(
      connection_, v1::TransactRequest::BEGIN_READ, options));
}

absl::StatusOr<v1::DescribeResponse> Client::Describe(v1::Statement statement,
                                                      CallOptions options) {
  v1::DescribeRequest request;
  *request.mutable_statement() = std::move(statement);
  return dispatcher_->Await<v1::DescribeResponse>(kDescribe, request, options);
}

absl::StatusOr<v1::RegisterTemplateResponse> Client::RegisterTemplate(v1::Template definition,
                                                                      CallOptions options) {
  v1::RegisterTemplateRequest request;
  *request.mutable_definition() = std::move(definition);
  return dispatcher_->Await<v1::RegisterTemplateResponse>(kRegisterTemplate, request, options);
}

absl::StatusOr<v1::ListTemplatesResponse> Client::ListTemplates(CallOptions options) {
  return dispatcher_->Await<v1::ListTemplatesResponse>(kListTemplates, v1::ListTemplatesRequest(),
                                                       options);
}

absl::Status Client::DeleteTemplate(std::string_view name, CallOptions options) {
  v1::DeleteTemplateRequest request;
  request.set_name(name);
  return dispatcher_->Await<v1::DeleteTemplateResponse>(kDeleteTemplate, request, options).status();
}

}  // namespace inkwell
