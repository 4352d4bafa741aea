// SQL that is put together first and written out last, so that a subquery has only the columns that
// are read from it, and a statement only the constants that it uses.
#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/status/statusor.h>

#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "inkwell/v1/database.pb.h"

namespace inkwell::storage::relations {

struct Select;

// An immutable piece of SQL, cheap to copy. Users' text gets in only as a Name, a Constant or a
// Parameter.
class Sql {
 public:
  Sql() = default;
  Sql(const char* keywords);  // NOLINT(google-explicit-constructor): reads as SQL in a list.
  Sql(std::initializer_list<Sql> parts);

  static Sql List(std::span<const Sql> items, const char* separator);
  static Sql Name(std::string_view identifier);
  static Sql Constant(v1::Value value);
  // `name` has only letters, digits and "_", and is not a number.
  static Sql Parameter(std::string_view name);

  // The subquery `alias` of a FROM clause. It selects what Export has taken from it.
  static Sql Derived(std::string_view alias, Select select);
  // The value of `inner` in that subquery, as the query around it sees it.
  static Sql Export(std::string_view alias, Sql inner);

 private:
  friend class SqlWriter;
  struct Node;

  explicit Sql(Node node);

  std::shared_ptr<const Node> node_;
};

// A SELECT but for its columns.
struct Select {
  struct Table {
    Sql table;
    std::optional<Sql> left_join_on;
  };

  std::vector<Table> from;
  std::vector<Sql> where;
  Sql tail;  // ORDER BY and LIMIT.
};

struct WrittenSql {
  v1::Template definition;  // Just the SQL and its constants.
  absl::flat_hash_set<std::string> parameters;
};

// Fails as soon as the text is past kMaxSqlSize.
absl::StatusOr<WrittenSql> WriteSelect(std::span<const Sql> columns, const Select& select);

}  // namespace inkwell::storage::relations
