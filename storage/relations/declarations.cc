#include "storage/relations/declarations.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>

#include "storage/entities/registry.h"
#include "storage/entities/table.h"

namespace inkwell::storage::relations {
namespace {

bool IsParameterName(std::string_view name) {
  return !name.empty() && !absl::ascii_isdigit(name[0]) &&
         std::ranges::all_of(name, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
}

absl::Status CheckContract(const v1::Contract& contract, const Refusal& refusal,
                           std::string_view path) {
  const absl::Status status = Codec::For(contract).status();
  return status.ok() ? status : refusal(path, ToError(status).message());
}

class SourceBuilder {
 public:
  SourceBuilder(Compilation& compilation, const v1::Relation::Source& source, std::string path)
      : compilation_(compilation),
        source_(source),
        path_(std::move(path)),
        alias_(compilation.NewAlias()) {}

  absl::StatusOr<Scope> Build() && {
    ABSL_RETURN_IF_ERROR(source_.entity_name().empty() ? ReadTable() : ReadEntityType());
    for (int i = 0; i < source_.ascii_fields_size(); ++i) {
      Term* term = Find(source_.ascii_fields(i));
      if (term == nullptr || term->domain != Domain::kString) {
        return kBadEncoding(Element(path_, "ascii_fields", i), Quoted(source_.ascii_fields(i)),
                            " is not a string field");
      }
      term->ascii = true;
    }
    const std::string& table = origin_.mapping ? origin_.mapping->table() : source_.table();
    ABSL_RETURN_IF_ERROR(NoteExactColumns(table));
    Scope scope;
    scope.select.from.push_back({.table = {"main.", Sql::Name(table), " AS ", Sql::Name(alias_)}});
    scope.sole_table = {table, alias_};
    FieldIds key;
    for (const Term& term : origin_.identity) key.push_back(term.id);
    scope.unique_keys.Add(std::move(key));
    origin_.binding = source_.binding();
    scope.origins.push_back(std::move(origin_));
    scope.bindings.push_back({.name = source_.binding(), .fields = std::move(fields_)});
    return scope;
  }

 private:
  absl::Status ReadTable() {
    if (!IsName(source_.table())) return kBadSource(path_, "it needs a `table` or `entity_name`");
    if (source_.fields_size() > kMaxFields || source_.identity_size() > kMaxKeys) {
      return kOverLimit(path_, "a source has at most ", kMaxFields, " fields, and ", kMaxKeys,
                        " in its identity");
    }
    for (int i = 0; i < source_.fields_size(); ++i) {
      ABSL_RETURN_IF_ERROR(ReadField(source_.fields(i), Element(path_, "fields", i)));
    }
    if (source_.identity().empty()) return kBadIdentity(path_, "a source needs an `identity`");
    for (int i = 0; i < source_.identity_size(); ++i) {
      const Term* term = Find(source_.identity(i));
      if (term == nullptr || !term->definite() ||
          (term->domain != Domain::kInteger && term->domain != Domain::kString) ||
          std::ranges::contains(origin_.identity, term->id, &Term::id)) {
        return kBadIdentity(Element(path_, "identity", i), Quoted(source_.identity(i)),
                            " must be a required, non-nullable int32, int64 or string field, "
                            "named once");
      }
      origin_.identity.push_back(*term);
    }
    return absl::OkStatus();
  }

  absl::Status ReadField(const v1::RelationField& field, std::string_view path) {
    const std::string& name = field.contract().name();
    const std::string& column = field.column().empty() ? name : field.column();
    if (!IsName(name) || !IsName(column)) return kBadPath(path, "a name is empty or has a NUL");
    if (Find(name) != nullptr) return kBadPath(path, "two fields are named ", Quoted(name));
    ABSL_RETURN_IF_ERROR(CheckContract(field.contract(), kBadEncoding, path));
    const std::string& presence = field.presence_column();
    if (field.optional() ? !IsName(presence) || absl::EqualsIgnoreCase(presence, column)
                         : !presence.empty()) {
      return kBadPresence(path,
                          "an optional field needs a `presence_column` of its own, and no other "
                          "takes one");
    }
    Term term = ColumnTerm(field.contract(), column);
    if (field.optional()) {
      term.own_optional = term.stored_presence = true;
      term.presence = Column(presence);
    }
    fields_.push_back({name, std::move(term)});
    return absl::OkStatus();
  }

  absl::Status ReadEntityType() {
    if (!source_.table().empty() || !source_.fields().empty() || !source_.identity().empty()) {
      return kBadSource(path_, "`entity_name` takes the place of `table`, `fields` and `identity`");
    }
    auto found = GetMapping(compilation_.connection, source_.entity_name());
    if (!found.ok()) return WithMetadata(found.status(), "node", path_);
    origin_.mapping = *std::move(found);
    compilation_.dependencies.mappings.push_back(origin_.mapping);
    const Mapping& mapping = *origin_.mapping;
    for (const v1::Contract& contract : mapping.definition().fields()) {
      const std::string& column = mapping.fields()[fields_.size()].column;
      fields_.push_back({contract.name(), ColumnTerm(contract, column)});
    }
    origin_.identity.push_back(fields_[mapping.identity_index()].term);
    if (mapping.partitioned()) origin_.identity.push_back(fields_[mapping.partition_index()].term);
    AddStamp(kGraphColumn, mapping.graph_id());
    AddStamp(kShapeColumn, mapping.shape_id());
    return absl::OkStatus();
  }

  absl::Status NoteExactColumns(const std::string& table) {
    const auto kind_of = [](const Field& field) { return KindOfCollation(field.term.collation()); };
    if (std::ranges::all_of(fields_, [&](auto& f) { return kind_of(f) == ExactKind::kNone; })) {
      return absl::OkStatus();
    }
    Connection& connection = compilation_.connection;
    ABSL_ASSIGN_OR_RETURN(compilation_.dependencies.schema_version, SchemaVersion(connection));
    ABSL_ASSIGN_OR_RETURN(const exactness::TableType type, ReadTableType(connection, table));
    for (Field& field : fields_) {
      field.term.exact = std::ranges::any_of(type.columns, [&](const auto& column) {
        return column.exact != ExactKind::kNone && column.exact == kind_of(field) &&
               absl::EqualsIgnoreCase(column.name, field.term.column);
      });
    }
    return absl::OkStatus();
  }

  // An enum of one member, so that a template checks it too.
  void AddStamp(ReservedColumn column, std::string_view expected) {
    v1::Contract contract;
    contract.set_kind(v1::SCALAR_KIND_ENUM);
    contract.add_enum_members(expected);
    origin_.stamp.push_back(ColumnTerm(contract, kReservedColumns[column]));
  }

  Term ColumnTerm(const v1::Contract& contract, std::string_view column) {
    Term term = Term::Of(contract, Column(column));
    term.id = compilation_.NewId();
    term.column = column;
    return term;
  }

  Sql Column(std::string_view name) const { return {Sql::Name(alias_), ".", Sql::Name(name)}; }

  Term* Find(std::string_view name) {
    const auto found = std::ranges::find(fields_, name, &Field::name);
    return found == fields_.end() ? nullptr : &found->term;
  }

  Compilation& compilation_;
  const v1::Relation::Source& source_;
  const std::string path_;
  const std::string alias_;
  std::vector<Field> fields_;
  Origin origin_;
};

}  // namespace

absl::Status DeclareParameters(Compilation& compilation, const v1::RelationQuery& query) {
  for (int i = 0; i < query.parameters_size(); ++i) {
    const v1::Contract& contract = query.parameters(i);
    const std::string path = Element("", "parameters", i);
    if (!IsParameterName(contract.name())) {
      return kBadParameter(path, "a name is letters, digits and _, and starts with no digit");
    }
    if (contract.nullable()) return kBadParameter(path, "a parameter cannot be nullable");
    ABSL_RETURN_IF_ERROR(CheckContract(contract, kBadParameter, path));
    Term term = Term::Of(contract, Sql::Parameter(contract.name()));
    term.fixed = true;
    if (!compilation.parameters.insert({contract.name(), {.term = std::move(term)}}).second) {
      return kBadParameter(path, Quoted(contract.name()), " is declared twice");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Scope> DeclareSource(Compilation& compilation, const v1::Relation::Source& source,
                                    const std::string& path) {
  if (++compilation.sources > kMaxSources) {
    return kOverLimit(path, "a query has at most ", kMaxSources, " sources");
  }
  if (!IsName(source.binding())) return kBadSource(path, "a source needs a `binding`");
  return SourceBuilder(compilation, source, path).Build();
}

}  // namespace inkwell::storage::relations
