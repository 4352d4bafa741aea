// inkwell entity get, list and types: one row for each entity, or for each type.

#include <absl/strings/str_join.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "client/cli/command.h"

namespace inkwell::cli {
namespace {

constexpr ErrorKind kNoSuchEntity{absl::StatusCode::kNotFound, "NO_SUCH_ENTITY"};
constexpr uint64_t kEntitiesInPage = 1000;

struct EntityArguments {
  std::string type;
  std::string id;  // The one to get, or to list after.
  std::string partition;
  std::vector<std::string> fields;
  uint64_t limit = std::numeric_limits<uint64_t>::max();
};

// The selected fields, or else all by name, and then the version and the token.
class EntityRows {
 public:
  EntityRows(std::vector<std::string> selected, const v1::Entity& first)
      : fields_(std::move(selected)) {
    if (fields_.empty()) {
      for (const auto& [name, value] : first.fields()) fields_.push_back(name);
      std::ranges::sort(fields_);
    }
    for (const std::string& name : fields_) columns_.Add()->set_name(name);
    columns_.Add()->set_name("_version");
    columns_.Add()->set_name("_token");
  }

  const Columns& columns() const { return columns_; }

  // Valid until the next call.
  const v1::Row* RowOf(const v1::Entity& entity) {
    row_.Clear();
    for (const std::string& name : fields_) {
      const auto value = entity.fields().find(name);
      *row_.add_values() = value == entity.fields().end() ? ToValue(nullptr) : value->second;
    }
    row_.add_values()->set_integer(entity.version());
    row_.add_values()->set_text(entity.token());
    return &row_;
  }

 private:
  std::vector<std::string> fields_;
  Columns columns_;
  v1::Row row_;
};

absl::Status CheckEntityArguments(const EntityArguments& arguments) {
  if (IsUtf8(arguments.type) && IsUtf8(arguments.id) && IsUtf8(arguments.partition) &&
      std::ranges::all_of(arguments.fields, IsUtf8)) {
    return absl::OkStatus();
  }
  return kBadArgument("an argument is not UTF-8");
}

absl::Status RunEntityGet(const EntityArguments& arguments, Session& session) {
  ABSL_RETURN_IF_ERROR(CheckEntityArguments(arguments));
  v1::GetEntityRequest request = EntityAt(arguments.type, arguments.id, arguments.partition);
  request.mutable_fields()->Assign(arguments.fields.begin(), arguments.fields.end());
  ABSL_ASSIGN_OR_RETURN(const auto entity, session.client.GetEntity(request, session.call));
  if (!entity) return kNoSuchEntity(arguments.type, " \"", arguments.id, "\" does not exist");
  EntityRows rows(arguments.fields, *entity);
  const v1::Row* only = rows.RowOf(*entity);
  return session.output.PrintRows(rows.columns(), [&] { return std::exchange(only, nullptr); });
}

absl::Status RunEntityList(const EntityArguments& arguments, Session& session) {
  ABSL_RETURN_IF_ERROR(CheckEntityArguments(arguments));
  v1::ListEntitiesRequest request = EntitiesIn(arguments.type, arguments.partition);
  request.mutable_fields()->Assign(arguments.fields.begin(), arguments.fields.end());
  uint64_t left = arguments.limit;
  const auto page_after = [&](std::string_view id) {
    request.set_after_id(id);
    request.set_limit(static_cast<uint32_t>(std::min(left, kEntitiesInPage)));
    return session.client.ListEntities(request, session.call);
  };
  absl::StatusOr<v1::ListEntitiesResponse> page = page_after(arguments.id);
  if (!page.ok() || page->entities().empty()) return page.status();
  EntityRows rows(arguments.fields, page->entities(0));
  int taken = 0;
  ABSL_RETURN_IF_ERROR(session.output.PrintRows(rows.columns(), [&]() -> const v1::Row* {
    while (page.ok() && taken == page->entities_size()) {
      if (left == 0 || page->next_after_id().empty()) return nullptr;
      page = page_after(page->next_after_id());
      taken = 0;
    }
    if (!page.ok()) return nullptr;
    --left;
    return rows.RowOf(page->entities(taken++));
  }));
  return page.status();
}

absl::Status RunEntityTypes(Session& session) {
  ABSL_ASSIGN_OR_RETURN(const auto list, session.client.ListEntityTypes(session.call));
  v1::StatementResult report =
      NewReport({"name", "table", "identity", "partition", "graph_id", "shape_id", "fields"});
  for (const v1::EntityMapping& mapping : list.mappings()) {
    const std::string fields =
        absl::StrJoin(mapping.fields(), ", ",
                      [](std::string* out, const v1::Contract& field) { *out += field.name(); });
    *report.add_rows() =
        BatchRow(mapping.name(), mapping.table(), mapping.identity_field(),
                 mapping.partition_field(), mapping.graph_id(), mapping.shape_id(), fields);
  }
  return session.output.Print(report);
}

}  // namespace

void AddEntityCommand(Commands& commands, CLI::App& app) {
  const auto arguments = std::make_shared<EntityArguments>();
  CLI::App& entity = *app.add_subcommand("entity", "Read entities")->require_subcommand(1);
  commands.Add(entity, "types", "List the registered entity types", RunEntityTypes);
  CLI::App& get = commands.Add(entity, "get", "Print one entity", [arguments](Session& session) {
    return RunEntityGet(*arguments, session);
  });
  CLI::App& list =
      commands.Add(entity, "list", "Print the entities of a partition, by id",
                   [arguments](Session& session) { return RunEntityList(*arguments, session); });
  for (CLI::App* command : {&get, &list}) {
    command->add_option("type", arguments->type, "The name of the entity type")->required();
    command->add_option("--partition", arguments->partition, "The value of the partition field");
    command->add_option("--field", arguments->fields, "Print only this field; may be repeated")
        ->type_name("NAME")
        ->allow_extra_args(false);
  }
  get.add_option("id", arguments->id, "The value of the identity field")->required();
  list.add_option("--after", arguments->id, "Start after this id")->type_name("ID");
  list.add_option("--limit", arguments->limit, "Print at most this many")
      ->check(CLI::PositiveNumber);
}

}  // namespace inkwell::cli
