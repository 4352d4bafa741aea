#include "storage/relations/sql.h"

#include <absl/container/flat_hash_map.h>

#include <variant>

#include "storage/relations/refusal.h"

namespace inkwell::storage::relations {

struct Sql::Node {
  struct Parameter {
    std::string name;
  };
  struct Derived {
    std::string alias;
    Select select;
  };
  struct Export {
    std::string alias;
    Sql inner;
  };

  std::variant<std::string, std::vector<Sql>, v1::Value, Parameter, Derived, Export> content;
};

Sql::Sql(Node node) : node_(std::make_shared<const Node>(std::move(node))) {}
Sql::Sql(const char* keywords) : Sql(Node{std::string(keywords)}) {}
Sql::Sql(std::initializer_list<Sql> parts) : Sql(Node{std::vector<Sql>(parts)}) {}

Sql Sql::List(std::span<const Sql> items, const char* separator) {
  const Sql between = separator;
  std::vector<Sql> parts;
  for (const Sql& item : items) {
    if (!parts.empty()) parts.push_back(between);
    parts.push_back(item);
  }
  return Sql(Node{std::move(parts)});
}

Sql Sql::Name(std::string_view identifier) { return Sql(Node{QuoteIdentifier(identifier)}); }
Sql Sql::Constant(v1::Value value) { return Sql(Node{std::move(value)}); }
Sql Sql::Parameter(std::string_view name) { return Sql(Node{Node::Parameter{std::string(name)}}); }

Sql Sql::Derived(std::string_view alias, Select select) {
  return Sql(Node{Node::Derived{std::string(alias), std::move(select)}});
}

Sql Sql::Export(std::string_view alias, Sql inner) {
  return Sql(Node{Node::Export{std::string(alias), std::move(inner)}});
}

class SqlWriter {
 public:
  absl::StatusOr<WrittenSql> Finish(std::span<const Sql> columns, const Select& select) && {
    WriteSelect(columns, select, *written_.definition.mutable_sql());
    if (size_ > kMaxSqlSize) {
      return kOverLimit(kWholeQuery, "the SQL would have more than ", kMaxSqlSize, " bytes");
    }
    return std::move(written_);
  }

 private:
  using Node = Sql::Node;

  static std::string ExportName(size_t index) { return absl::StrCat("c", index); }

  // The tables are written last, when all that is read from them is known.
  void WriteSelect(std::span<const Sql> columns, const Select& select, std::string& out) {
    Write({"SELECT ", columns.empty() ? "1" : Sql::List(columns, ", "), " FROM "}, out);
    std::string rest;
    if (!select.where.empty()) Write({" WHERE ", Sql::List(select.where, " AND ")}, rest);
    Write(select.tail, rest);
    std::vector<std::string> conditions;
    for (const Select::Table& table : select.from) {
      conditions.emplace_back();
      if (table.left_join_on) Write({" ON ", *table.left_join_on}, conditions.back());
    }
    for (size_t i = 0; i < select.from.size(); ++i) {
      if (i > 0) Append(select.from[i].left_join_on ? " LEFT JOIN " : " JOIN ", out);
      Write(select.from[i].table, out);
      out += conditions[i];
    }
    out += rest;
  }

  void Write(const Sql& sql, std::string& out) {
    if (!sql.node_ || size_ > kMaxSqlSize) return;
    std::visit([&](const auto& content) { Append(content, out); }, sql.node_->content);
  }

  void Append(const std::string& text, std::string& out) {
    size_ += text.size();
    out += text;
  }

  void Append(const std::vector<Sql>& parts, std::string& out) {
    for (const Sql& part : parts) Write(part, out);
  }

  void Append(const v1::Value& constant, std::string& out) {
    std::string& name = constants_[&constant];
    if (name.empty()) {
      name = absl::StrCat("$", constants_.size());
      v1::Binding& binding = *written_.definition.add_constants();
      binding.set_name(name);
      *binding.mutable_value() = constant;
    }
    Append(name, out);
  }

  void Append(const Node::Parameter& parameter, std::string& out) {
    written_.parameters.insert(parameter.name);
    Append("$" + parameter.name, out);
  }

  void Append(const Node::Export& value, std::string& out) {
    std::vector<Sql>& columns = exports_[value.alias];
    const auto [entry, is_new] = export_indexes_.try_emplace(&value, columns.size());
    const std::string name = ExportName(entry->second);
    if (is_new) columns.push_back({value.inner, " AS ", Sql::Name(name)});
    Write({Sql::Name(value.alias), ".", Sql::Name(name)}, out);
  }

  void Append(const Node::Derived& table, std::string& out) {
    const std::vector<Sql> columns = std::move(exports_[table.alias]);
    Append("(", out);
    WriteSelect(columns, table.select, out);
    Write({") AS ", Sql::Name(table.alias)}, out);
  }

  WrittenSql written_;
  size_t size_ = 0;
  absl::flat_hash_map<const v1::Value*, std::string> constants_;
  absl::flat_hash_map<std::string, std::vector<Sql>> exports_;  // By alias.
  absl::flat_hash_map<const Node::Export*, size_t> export_indexes_;
};

absl::StatusOr<WrittenSql> WriteSelect(std::span<const Sql> columns, const Select& select) {
  return SqlWriter().Finish(columns, select);
}

}  // namespace inkwell::storage::relations
