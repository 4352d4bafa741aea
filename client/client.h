// The Inkwell client library. See docs/guides/cpp.md.
#pragma once

#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>

#include <memory>

#include "base/error.h"
#include "base/text.h"
#include "client/commit.h"
#include "client/entity.h"
#include "client/options.h"
#include "client/outbox.h"
#include "client/relation.h"
#include "client/row_stream.h"
#include "client/sql_session.h"
#include "client/statement.h"
#include "client/transaction.h"
#include "client/transition.h"
#include "inkwell/v1/admin.pb.h"
#include "inkwell/v1/commit.pb.h"
#include "inkwell/v1/database.pb.h"
#include "inkwell/v1/schema.pb.h"

namespace inkwell {
namespace client_internal {
class Connection;
class Dispatcher;
}  // namespace client_internal

// Lets the thread that waits for a reply read the socket itself, which saves two thread hand-offs
// a call. It acts on all of gRPC in the process, so call it first thing in main().
void PreferDirectIo();

// Runs exactly once, on the client's one background thread. The response lives until it returns.
// It may make more calls, blocking ones too, but no other callback runs meanwhile.
template <typename Response>
using Callback = absl::AnyInvocable<void(absl::StatusOr<const Response&>)>;

// One connection to a daemon, made on first use and made again when it breaks. Thread-safe:
// concurrent calls share one stream.
//
// When the connection breaks, a call is sent again only if it reads or has a retry identity, such
// as an `idempotency_key`. Any other call that was sent fails with kOutcomeUnknown.
class Client {
 public:
  explicit Client(ClientOptions options);
  Client(Client&&) noexcept;
  Client& operator=(Client&&) noexcept;

  // Fails the unanswered asynchronous calls and waits for their callbacks, so it must not run in
  // one. Row streams and transactions may outlive the client.
  ~Client();

  // Runs the statements as one transaction.
  absl::StatusOr<v1::ExecuteResponse> Execute(const v1::ExecuteRequest& request,
                                              CallOptions options = {});
  absl::StatusOr<v1::StatementResult> Execute(v1::Statement statement, CallOptions options = {});

  // Returns at once, and does not keep `request`. Pipelined writes apply in the order of the calls.
  void Execute(const v1::ExecuteRequest& request, Callback<v1::ExecuteResponse> done,
               CallOptions options = {});

  // Conditional writes with a receipt. A disposition other than COMMITTED is not an error.
  absl::StatusOr<v1::CommitResponse> Commit(const v1::CommitRequest& request,
                                            CallOptions options = {});
  void Commit(const v1::CommitRequest& request, Callback<v1::CommitResponse> done,
              CallOptions options = {});
  // An empty `fingerprint` asks for whichever receipt is there.
  absl::StatusOr<v1::ReconcileResponse> Reconcile(const v1::Address& receipt_address,
                                                  std::string_view fingerprint = {},
                                                  CallOptions options = {});
  // Nothing if the item is absent.
  absl::StatusOr<std::optional<v1::Item>> GetItem(const v1::Address& address,
                                                  CallOptions options = {});

  // An entity write with the receipt of a process step. A conflict is a disposition, not an error.
  absl::StatusOr<v1::CommitTransitionResponse> CommitTransition(
      const v1::CommitTransitionRequest& request, CallOptions options = {});
  void CommitTransition(const v1::CommitTransitionRequest& request,
                        Callback<v1::CommitTransitionResponse> done, CallOptions options = {});
  // The receipt of the operation's occurrence, or the one that created its subject.
  absl::StatusOr<v1::FindTransitionResponse> FindTransition(std::string_view entity_name,
                                                            v1::TransitionOperation operation,
                                                            CallOptions options = {});
  absl::StatusOr<v1::FindCreationResponse> FindCreation(std::string_view entity_name,
                                                        v1::TransitionOperation operation,
                                                        CallOptions options = {});

  // Stores a mapping, and makes or adopts its table. client/entity.h builds these requests.
  absl::StatusOr<v1::RegisterEntityResponse> RegisterEntity(
      const v1::RegisterEntityRequest& request, CallOptions options = {});
  absl::StatusOr<v1::ListEntityTypesResponse> ListEntityTypes(CallOptions options = {});
  absl::StatusOr<v1::UpsertEntitiesResponse> UpsertEntities(
      const v1::UpsertEntitiesRequest& request, CallOptions options = {});
  void UpsertEntities(const v1::UpsertEntitiesRequest& request,
                      Callback<v1::UpsertEntitiesResponse> done, CallOptions options = {});
  // One write. Gives the entity as it is stored, with its new token.
  absl::StatusOr<v1::Entity> UpsertEntity(std::string_view entity_name, v1::EntityWrite write,
                                          CallOptions options = {});
  // Nothing if the entity is absent.
  absl::StatusOr<std::optional<v1::Entity>> GetEntity(const v1::GetEntityRequest& request,
                                                      CallOptions options = {});
  absl::StatusOr<v1::DeleteEntityResponse> DeleteEntity(const v1::DeleteEntityRequest& request,
                                                        CallOptions options = {});
  absl::StatusOr<v1::ListEntitiesResponse> ListEntities(const v1::ListEntitiesRequest& request,
                                                        CallOptions options = {});

  // Streams a read of any size. It has no deadline unless `options` gives one.
  RowStream Query(v1::Statement statement, CallOptions options = {});

  // Gives the SQL of a query tree, and stores it if there is a `template_name`. client/relation.h
  // builds the tree.
  absl::StatusOr<v1::CompileRelationResponse> CompileRelation(v1::RelationQuery query,
                                                              std::string_view template_name = {},
                                                              CallOptions options = {});
  // Streams its rows. It has no deadline unless `options` gives one.
  RelationRows RunRelation(v1::RunRelationRequest request, CallOptions options = {});

  // For SQL as drivers, ORMs and scripts send it.
  SqlSession OpenSession(const SqlSessionOptions& options = {});

  Transaction BeginWrite(const TransactionOptions& options = {});
  Transaction BeginRead(const TransactionOptions& options = {});

  absl::StatusOr<v1::ReadOutboxResponse> ReadOutbox(const v1::ReadOutboxRequest& request,
                                                    CallOptions options = {});
  // It has no deadline unless `options` gives one.
  Subscription Subscribe(v1::SubscribeRequest request, CallOptions options = {});
  absl::Status Acknowledge(const v1::AcknowledgeRequest& request, CallOptions options = {});
  void Acknowledge(const v1::AcknowledgeRequest& request, Callback<v1::AcknowledgeResponse> done,
                   CallOptions options = {});
  absl::StatusOr<v1::ListConsumersResponse> ListConsumers(CallOptions options = {});
  absl::Status DeleteConsumer(std::string_view name, CallOptions options = {});
  // Takes as many steps as it needs, each with the timeout of `options`.
  absl::StatusOr<v1::PruneOutboxResponse> PruneOutbox(const v1::PruneOutboxRequest& request = {},
                                                      CallOptions options = {});
  absl::StatusOr<v1::ReadDotnetOutboxResponse> ReadDotnetOutbox(
      const v1::ReadDotnetOutboxRequest& request, CallOptions options = {});

  // Compiles a statement without running it.
  absl::StatusOr<v1::DescribeResponse> Describe(v1::Statement statement, CallOptions options = {});

  absl::StatusOr<v1::RegisterTemplateResponse> RegisterTemplate(v1::Template definition,
                                                                CallOptions options = {});
  absl::StatusOr<v1::ListTemplatesResponse> ListTemplates(CallOptions options = {});
  absl::Status DeleteTemplate(std::string_view name, CallOptions options = {});

  // Neither has a deadline unless `options` gives one. After kOutcomeUnknown, call it again.
  absl::StatusOr<v1::ApplyMigrationsResponse> ApplyMigrations(
      const v1::ApplyMigrationsRequest& request, CallOptions options = {});
  absl::StatusOr<v1::BaselineMigrationsResponse> BaselineMigrations(
      const v1::BaselineMigrationsRequest& request, CallOptions options = {});
  // The history of `module`, or of every module if it is empty.
  absl::StatusOr<v1::ListMigrationsResponse> ListMigrations(std::string_view module = "",
                                                            CallOptions options = {});

  absl::StatusOr<v1::GetStatusResponse> GetStatus(CallOptions options = {});
  // The calls that are running or waiting, and the open transactions.
  absl::StatusOr<v1::ListActivityResponse> ListActivity(CallOptions options = {});
  // Makes one of those fail soon, and change nothing.
  absl::Status CancelActivity(uint64_t id, CallOptions options = {});
  // What each statement has cost since the daemon started.
  absl::StatusOr<v1::ListStatementsResponse> ListStatements(CallOptions options = {});

  // Succeeds if the daemon answers and does all of its work. It needs no token.
  absl::Status CheckHealth(CallOptions options = {});
  // None of these has a deadline unless `options` gives one.
  absl::StatusOr<v1::ListTablesResponse> ListTables(CallOptions options = {});
  absl::StatusOr<v1::CheckResponse> Check(CallOptions options = {});
  absl::StatusOr<v1::CheckpointResponse> Checkpoint(CallOptions options = {});
  absl::StatusOr<v1::VacuumResponse> Vacuum(CallOptions options = {});
  std::unique_ptr<Stream<v1::BackupResponse>> Backup(CallOptions options = {});
  // Says that a backup has been verified and stored, for the daemon's status and metrics.
  absl::Status RecordBackup(CallOptions options = {});

 private:
  std::shared_ptr<client_internal::Connection> connection_;
  std::unique_ptr<client_internal::Dispatcher> dispatcher_;
};

}  // namespace inkwell
