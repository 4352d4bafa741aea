// Builders of statements and requests.
//
//   Sql("SELECT name FROM users WHERE id = ?1", 42)
//   Sql("UPDATE jobs SET state = :state", Named("state", "done"), ExpectRows(1))
//   Sql("INSERT INTO tags VALUES (?1, ?2)", BatchRow(1, "red"), BatchRow(2, nullptr))
//   Request(Sql("INSERT INTO orders DEFAULT VALUES RETURNING id"),
//           FromTemplate("add_line", Named("order", ResultOf(0))))
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/packed_reader.h"
#include "base/row_packer.h"
#include "inkwell/v1/statement.pb.h"

namespace inkwell {

// Marks bytes as a BLOB; a plain string is TEXT. It borrows them until the statement is built.
struct Blob {
  explicit Blob(std::string_view bytes) : bytes(bytes) {}
  std::string_view bytes;
};

// Takes an integer, bool, float, double, string, Blob, nullptr, v1::Value or an optional of one.
// An unsigned integer above INT64_MAX gives an absent value, which the daemon refuses.
template <typename T>
v1::Value ToValue(const T& from) {
  v1::Value value;
  if constexpr (std::same_as<T, v1::Value>) {
    value = from;
  } else if constexpr (std::same_as<T, std::nullptr_t> || std::same_as<T, std::nullopt_t>) {
    value.set_null(google::protobuf::NULL_VALUE);
  } else if constexpr (std::same_as<T, bool>) {
    value.set_boolean(from);
  } else if constexpr (std::integral<T>) {
    if (std::in_range<int64_t>(from)) value.set_integer(static_cast<int64_t>(from));
  } else if constexpr (std::same_as<T, double> || std::same_as<T, float>) {
    value.set_real(from);
  } else if constexpr (std::same_as<T, Blob>) {
    value.set_blob(from.bytes);
  } else if constexpr (std::is_pointer_v<T>) {
    value = from == nullptr ? ToValue(nullptr) : ToValue(std::string_view(from));
  } else if constexpr (std::convertible_to<const T&, std::string_view>) {
    value.set_text(std::string_view(from));
  } else {
    static_assert(requires { from.has_value(); }, "SQLite has no value of this type");
    value = from.has_value() ? ToValue(*from) : ToValue(nullptr);
  }
  return value;
}

// Values of the exact kinds, which the daemon checks. docs/reference/values.md gives their forms.
inline v1::Value DecimalValue(std::string_view text) {
  v1::Value value;
  value.set_decimal(text);
  return value;
}
inline v1::Value GuidValue(std::string_view text) {
  v1::Value value;
  value.set_guid(text);
  return value;
}
inline v1::Value DateValue(std::string_view text) {
  v1::Value value;
  value.set_date(text);
  return value;
}
inline v1::Value InstantValue(std::string_view text) {
  v1::Value value;
  value.set_instant(text);
  return value;
}

// What the parameter or column `name` may hold. NULL is not allowed without OrNull().
inline v1::Contract ContractFor(std::string_view name, v1::ScalarKind kind) {
  v1::Contract contract;
  contract.set_name(name);
  contract.set_kind(kind);
  return contract;
}
inline v1::Contract EnumContract(std::string_view name, const std::vector<std::string>& members) {
  v1::Contract contract = ContractFor(name, v1::SCALAR_KIND_ENUM);
  contract.mutable_enum_members()->Add(members.begin(), members.end());
  return contract;
}
inline v1::Contract OrNull(v1::Contract contract) {
  contract.set_nullable(true);
  return contract;
}

// A cell in the first row of an earlier statement of the same request. Both count from 0.
inline v1::ResultRef ResultOf(uint32_t statement, uint32_t column = 0) {
  v1::ResultRef result;
  result.set_statement(statement);
  result.set_column(column);
  return result;
}

// Binds the parameter `name` to a value or to a ResultOf().
template <typename T>
v1::Binding Named(std::string_view name, const T& source) {
  v1::Binding binding;
  binding.set_name(name);
  if constexpr (std::same_as<T, v1::ResultRef>) {
    *binding.mutable_result() = source;
  } else {
    *binding.mutable_value() = ToValue(source);
  }
  return binding;
}

// One set of positional values. A statement runs once for each that it is given.
template <typename... Values>
v1::Row BatchRow(const Values&... values) {
  v1::Row row;
  ((*row.add_values() = ToValue(values)), ...);
  return row;
}

// The rows of a batch, in the packed form. It takes far less time and memory than BatchRow().
//
//   PackedBatch batch;
//   for (const Tag& tag : tags) batch.Add(tag.id, tag.name);
//   client.Execute(Sql("INSERT INTO tags VALUES (?1, ?2)", std::move(batch)));
class PackedBatch {
 public:
  // Takes what ToValue() does. Every row must have as many values.
  template <typename... Values>
  void Add(const Values&... values) {
    rows_.BeginRow();
    (AddValue(values), ...);
    rows_.EndRow();
  }

  void MoveTo(v1::Statement& statement) && {
    const int count = rows_.count();
    std::move(rows_).Pack(count, *statement.mutable_packed_batch());
  }

 private:
  template <typename T>
  void AddValue(const T& value) {
    if constexpr (std::signed_integral<T>) {
      rows_.AddInteger(value);
    } else if constexpr (std::same_as<T, std::string> || std::same_as<T, std::string_view>) {
      rows_.AddText(value);
    } else {
      rows_.Add(ToValue(value));
    }
  }

  RowPacker rows_;
};

// Has Execute give a statement's rows in `packed_rows`, for a PackedReader.
struct PackRows {};

// Fails the request unless the statement changes or returns from `min` to `max` rows.
inline v1::Expectation ExpectRows(uint64_t min, std::optional<uint64_t> max) {
  v1::Expectation expectation;
  expectation.set_min_rows(min);
  if (max) expectation.set_max_rows(*max);
  return expectation;
}
inline v1::Expectation ExpectRows(uint64_t exactly) { return ExpectRows(exactly, exactly); }

// Adds a positional value, Named(), BatchRow(), a vector of those rows, which may be empty,
// a PackedBatch, PackRows(), ExpectRows() or a column's contract.
template <typename Part>
void AddPart(v1::Statement& statement, Part&& part) {
  using T = std::remove_cvref_t<Part>;
  if constexpr (std::same_as<T, v1::Binding>) {
    *statement.add_bindings() = std::forward<Part>(part);
  } else if constexpr (std::same_as<T, v1::Row>) {
    *statement.add_batch() = std::forward<Part>(part);
  } else if constexpr (std::same_as<T, std::vector<v1::Row>>) {
    if (part.empty()) statement.set_is_batch(true);
    for (v1::Row& row : T(std::forward<Part>(part))) *statement.add_batch() = std::move(row);
  } else if constexpr (std::same_as<T, PackedBatch>) {
    PackedBatch(std::forward<Part>(part)).MoveTo(statement);
  } else if constexpr (std::same_as<T, PackRows>) {
    statement.set_pack_rows(true);
  } else if constexpr (std::same_as<T, v1::Expectation>) {
    *statement.mutable_expect() = std::forward<Part>(part);
  } else if constexpr (std::same_as<T, v1::Contract>) {
    *statement.add_columns() = std::forward<Part>(part);
  } else {
    *statement.add_args() = ToValue(part);
  }
}

// One SQL statement with any parts that AddPart() takes.
template <typename... Parts>
v1::Statement Sql(std::string_view sql, Parts&&... parts) {
  v1::Statement statement;
  statement.set_sql(sql);
  (AddPart(statement, std::forward<Parts>(parts)), ...);
  return statement;
}

// A call of the registered template `name`.
template <typename... Parts>
v1::Statement FromTemplate(std::string_view name, Parts&&... parts) {
  v1::Statement statement;
  statement.set_template_name(name);
  (AddPart(statement, std::forward<Parts>(parts)), ...);
  return statement;
}

// The statements as one transaction.
template <std::same_as<v1::Statement>... Statements>
v1::ExecuteRequest Request(Statements... statements) {
  v1::ExecuteRequest request;
  ((*request.add_statements() = std::move(statements)), ...);
  return request;
}

// A Request() that may not write, and so is sent again if the connection breaks.
template <std::same_as<v1::Statement>... Statements>
v1::ExecuteRequest ReadRequest(Statements... statements) {
  v1::ExecuteRequest request = Request(std::move(statements)...);
  request.set_read_only(true);
  return request;
}

}  // namespace inkwell
