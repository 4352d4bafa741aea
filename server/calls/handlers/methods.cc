#include "server/calls/handlers/methods.h"

#include "server/calls/handlers/activity.h"
#include "server/calls/handlers/backup_call.h"
#include "server/calls/handlers/commit.h"
#include "server/calls/handlers/entity.h"
#include "server/calls/handlers/execute.h"
#include "server/calls/handlers/maintenance.h"
#include "server/calls/handlers/outbox.h"
#include "server/calls/handlers/pipeline_call.h"
#include "server/calls/handlers/relation.h"
#include "server/calls/handlers/schema.h"
#include "server/calls/handlers/status.h"
#include "server/calls/handlers/subscribe_call.h"
#include "server/calls/handlers/transact_call.h"
#include "server/calls/handlers/transition.h"
#include "server/calls/instant_call.h"
#include "server/calls/paged_call.h"
#include "storage/commits/commit_store.h"
#include "storage/entities/read.h"
#include "storage/entities/registry.h"
#include "storage/entities/write.h"
#include "storage/maintenance/check.h"
#include "storage/maintenance/table_sizes.h"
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
      {"DatabaseService.Execute", Role::kRead, Planned<PlanExecute>},
      {.name = "DatabaseService.Query", .role = Role::kRead, .new_call = Call::New<QueryCall>},
      {.name = "DatabaseService.Transact",
       .role = Role::kRead,
       .new_call = Call::New<TransactCall>},
      {"DatabaseService.Describe", Role::kRead, Direct<kRead, storage::Describe>},
      {"DatabaseService.RegisterTemplate", Role::kAdmin, Direct<kWrite, storage::RegisterTemplate>},
      {"DatabaseService.ListTemplates", Role::kRead, Direct<kRead, storage::ListTemplates>},
      {"DatabaseService.DeleteTemplate", Role::kAdmin, Direct<kWrite, storage::DeleteTemplate>},

      {.name = "SchemaService.ApplyMigrations",
       .role = Role::kAdmin,
       .plan = Planned<PlanApplyMigrations>,
       .has_default_deadline = false},
      {.name = "SchemaService.BaselineMigrations",
       .role = Role::kAdmin,
       .plan = Planned<PlanBaselineMigrations>,
       .has_default_deadline = false},
      {"SchemaService.ListMigrations", Role::kRead, Direct<kRead, ListMigrations>},

      {"AdminService.GetStatus", Role::kRead, Planned<PlanGetStatus>},
      {.name = "AdminService.ListActivity",
       .role = Role::kAdmin,
       .new_call = Call::New<InstantCall<ListActivity>>,
       .answers_under_overload = true},
      {.name = "AdminService.CancelActivity",
       .role = Role::kAdmin,
       .new_call = Call::New<InstantCall<CancelActivity>>,
       .answers_under_overload = true},
      {.name = "AdminService.ListStatements",
       .role = Role::kAdmin,
       .new_call = Call::New<InstantCall<ListStatements>>,
       .answers_under_overload = true},
      {.name = "AdminService.ListTables",
       .role = Role::kRead,
       .plan = Direct<kRead, storage::ListTables>,
       .has_default_deadline = false},
      {.name = "AdminService.Check",
       .role = Role::kAdmin,
       .plan = Direct<kRead, storage::CheckDatabase>,
       .has_default_deadline = false},
      {.name = "AdminService.Checkpoint",
       .role = Role::kAdmin,
       .plan = Planned<PlanCheckpoint>,
       .has_default_deadline = false},
      {.name = "AdminService.Vacuum",
       .role = Role::kAdmin,
       .plan = Planned<PlanVacuum>,
       .has_default_deadline = false},
      {.name = "AdminService.RecordBackup",
       .role = Role::kAdmin,
       .plan = Planned<PlanRecordBackup>},
      {.name = "AdminService.Backup", .role = Role::kAdmin, .new_call = Call::New<BackupCall>},

      {"OutboxService.ReadOutbox", Role::kRead, Planned<PlanReadOutbox>},
      {.name = "OutboxService.Subscribe",
       .role = Role::kRead,
       .new_call = Call::New<SubscribeCall>},
      {"OutboxService.Acknowledge", Role::kWrite, Planned<PlanAcknowledge>},
      {"OutboxService.ListConsumers", Role::kRead, Direct<kRead, storage::ListConsumers>},
      {"OutboxService.DeleteConsumer", Role::kAdmin, Direct<kWrite, storage::DeleteConsumer>},
      {"OutboxService.PruneOutbox", Role::kAdmin, Direct<kWrite, storage::PruneOutbox>},
      {"OutboxService.ReadDotnetOutbox", Role::kRead, Direct<kRead, storage::ReadDotnetOutbox>},

      {.name = "PipelineService.Pipeline",
       .role = Role::kRead,
       .new_call = Call::New<PipelineCall>},

      {"TransitionService.CommitTransition", Role::kWrite, Planned<PlanCommitTransition>},
      {"TransitionService.FindTransition", Role::kRead, Planned<PlanFindTransition>},
      {"TransitionService.FindCreation", Role::kRead, Planned<PlanFindCreation>},

      {"CommitService.Commit", Role::kWrite, Planned<PlanCommit>},
      {"CommitService.Reconcile", Role::kRead, Direct<kRead, storage::Reconcile>},
      {"CommitService.GetItem", Role::kRead, Direct<kRead, storage::GetItem>},

      {"EntityService.RegisterEntity", Role::kAdmin,
       Direct<kExclusiveWrite, storage::RegisterEntity>},
      {"EntityService.ListEntityTypes", Role::kRead, Direct<kRead, storage::ListEntityTypes>},
      {"EntityService.GetEntity", Role::kRead, Direct<kRead, storage::GetEntity>},
      {"EntityService.UpsertEntities", Role::kWrite, Planned<PlanUpsertEntities>},
      {"EntityService.DeleteEntity", Role::kWrite, Direct<kWrite, storage::DeleteEntity>},
      {"EntityService.ListEntities", Role::kRead, Planned<PlanListEntities>},

      {"RelationService.CompileRelation", Role::kRead, Planned<PlanCompileRelation>},
      {.name = "RelationService.RunRelation",
       .role = Role::kRead,
       .new_call = Call::New<RelationCall>},

  };
  return kMethods;
}

}  // namespace inkwell::server
