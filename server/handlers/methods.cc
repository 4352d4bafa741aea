#include "server/handlers/methods.h"

#include "server/handlers/commit.h"
#include "server/handlers/entity.h"
#include "server/handlers/execute.h"
#include "server/handlers/health_call.h"
#include "server/handlers/outbox.h"
#include "server/handlers/pipeline_call.h"
#include "server/handlers/relation.h"
#include "server/handlers/schema.h"
#include "server/handlers/subscribe_call.h"
#include "server/handlers/transact_call.h"
#include "server/handlers/transition.h"
#include "server/rpc/paged_call.h"
#include "storage/commits/commit_store.h"
#include "storage/entities/read.h"
#include "storage/entities/registry.h"
#include "storage/entities/write.h"
#include "storage/outbox/consumers.h"
#include "storage/outbox/dotnet_outbox.h"
#include "storage/outbox/prune.h"
#include "storage/relations/operations.h"
#include "storage/sql/query.h"
#include "storage/sql/templates.h"

namespace inkwell::server {

std::span<const Method> AllMethods() {
  using enum Access;
  using QueryCall = PagedCall<v1::QueryRequest, storage::QueryPager>;
  using RelationCall = PagedCall<v1::RunRelationRequest, storage::RelationPager>;
  static constexpr Method kMethods[] = {
      {"DatabaseService.Execute", Planned<PlanExecute>},
      {.name = "DatabaseService.Query", .new_stream = StreamCall::New<QueryCall>},
      {.name = "DatabaseService.Transact", .new_stream = StreamCall::New<TransactCall>},
      {"DatabaseService.Describe", Direct<kRead, storage::Describe>},
      {"DatabaseService.RegisterTemplate", Direct<kWrite, storage::RegisterTemplate>},
      {"DatabaseService.ListTemplates", Direct<kRead, storage::ListTemplates>},
      {"DatabaseService.DeleteTemplate", Direct<kWrite, storage::DeleteTemplate>},

      {.name = "SchemaService.ApplyMigrations",
       .plan = Planned<PlanApplyMigrations>,
       .has_default_deadline = false},
      {.name = "SchemaService.BaselineMigrations",
       .plan = Planned<PlanBaselineMigrations>,
       .has_default_deadline = false},
      {"SchemaService.ListMigrations", Direct<kRead, ListMigrations>},

      {"OutboxService.ReadOutbox", Planned<PlanReadOutbox>},
      {.name = "OutboxService.Subscribe", .new_stream = StreamCall::New<SubscribeCall>},
      {"OutboxService.Acknowledge", Planned<PlanAcknowledge>},
      {"OutboxService.ListConsumers", Direct<kRead, storage::ListConsumers>},
      {"OutboxService.DeleteConsumer", Direct<kWrite, storage::DeleteConsumer>},
      {"OutboxService.PruneOutbox", Direct<kWrite, storage::PruneOutbox>},
      {"OutboxService.ReadDotnetOutbox", Direct<kRead, storage::ReadDotnetOutbox>},

      {.name = "PipelineService.Pipeline", .new_stream = StreamCall::New<PipelineCall>},

      {"TransitionService.CommitTransition", Planned<PlanCommitTransition>},
      {"TransitionService.FindTransition", Planned<PlanFindTransition>},
      {"TransitionService.FindCreation", Planned<PlanFindCreation>},

      {"CommitService.Commit", Planned<PlanCommit>},
      {"CommitService.Reconcile", Direct<kRead, storage::Reconcile>},
      {"CommitService.GetItem", Direct<kRead, storage::GetItem>},

      {"EntityService.RegisterEntity", Direct<kExclusiveWrite, storage::RegisterEntity>},
      {"EntityService.GetEntity", Direct<kRead, storage::GetEntity>},
      {"EntityService.UpsertEntities", Planned<PlanUpsertEntities>},
      {"EntityService.DeleteEntity", Direct<kWrite, storage::DeleteEntity>},
      {"EntityService.ListEntities", Planned<PlanListEntities>},

      {"RelationService.CompileRelation", Planned<PlanCompileRelation>},
      {.name = "RelationService.RunRelation", .new_stream = StreamCall::New<RelationCall>},

      {.name = "grpc.health.v1.Health.Check", .new_stream = StreamCall::New<HealthCall>},
      {.name = "grpc.health.v1.Health.Watch", .new_stream = StreamCall::New<HealthCall>},
  };
  return kMethods;
}

}  // namespace inkwell::server
