#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/status/status.h>

#include <forward_list>
#include <set>

#include "base/packed_reader.h"
#include "inkwell/v1/database.pb.h"
#include "storage/sql/template_store.h"
#include "storage/sqlite/statement.h"

namespace inkwell::storage {

using Bindings = google::protobuf::RepeatedPtrField<v1::Binding>;
using Values = google::protobuf::RepeatedPtrField<v1::Value>;
using Results = google::protobuf::RepeatedPtrField<v1::StatementResult>;

// Gives each parameter of a statement exactly one value, or fails naming the parameter. A value
// that the statement would not treat exactly is refused. Values are not copied, so the messages
// must outlive the statement.
class Binder {
 public:
  explicit Binder(Statement& statement)
      : statement_(statement),
        names_(statement.parameter_names()),
        states_(names_.size(), State::kOpen) {}

  // Takes a template's parameter contracts and constants. Call it before the others.
  absl::Status Capture(const StoredTemplate& stored);

  // Leaves the other parameters to BindByPosition. `earlier` is what a ResultRef can reach.
  absl::Status BindSomeByName(const Bindings& bindings,
                              std::span<const v1::StatementResult* const> earlier);

  // Each binds all parameters that were not captured or bound by name.
  absl::Status BindByName(const Bindings& bindings,
                          std::span<const v1::StatementResult* const> earlier);
  absl::Status BindByPosition(const Values& values);

  // What BindByPosition would bind, unless has_claimed. Valid until the next call.
  absl::StatusOr<std::span<const Cell>> EncodeByPosition(const Values& values);
  absl::StatusOr<std::span<const Cell>> EncodeByPosition(const PackedReader& batch, int row);
  // Whether a parameter was captured or bound by name.
  bool has_claimed() const { return claimed_ > 0; }

  // The parameters that were not captured, in order.
  std::vector<std::string> OpenNames() const;

 private:
  enum class State : char { kOpen, kCaptured, kBound };

  absl::StatusOr<const v1::Value*> Resolve(const v1::Binding& binding,
                                           std::span<const v1::StatementResult* const> earlier);
  absl::Status Constrain(std::span<const Codec> codecs);
  absl::StatusOr<int> Claim(std::string_view name, State state);
  absl::StatusOr<int> IndexOf(std::string_view name);
  absl::Status CheckCount(int given) const;
  absl::Status BeginEncoding(int count);
  bool EncodeAsItIs(int index, const PackedReader::Column& column, int row);
  absl::Status EncodeInRow(int index, const v1::Value& value);
  absl::StatusOr<Cell> EncodeAt(int index, const v1::Value& value, std::string& scratch);
  absl::Status Admit(int index, const v1::Value& value, const Cell& cell);
  absl::Status Finish();
  absl::Status Bind(int index, const v1::Value& value);

  Statement& statement_;
  const std::vector<std::string>& names_;
  absl::InlinedVector<State, 32> states_;
  absl::InlinedVector<const Codec*, 8> codecs_;  // By parameter; empty without contracts.
  int claimed_ = 0;
  std::set<int> compared_decimals_;        // The parameters that must be compared by value.
  size_t compared_by_value_ = 0;           // How many of them the statement knows of.
  std::forward_list<v1::Value> unpacked_;  // What references to packed results are bound to.
  std::vector<v1::Value> packed_values_;   // What cells of a packed row point into.
  std::vector<Cell> encoded_;
  std::vector<std::string> scratches_;
  absl::flat_hash_map<std::string_view, int> indexes_;  // Only if there are many parameters.
};

}  // namespace inkwell::storage
