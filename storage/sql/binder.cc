#include "storage/sql/binder.h"

#include <algorithm>

#include "storage/exactness/uses.h"
#include "storage/scalars/decimal.h"
#include "storage/sql/contracts.h"

namespace inkwell::storage {
namespace {

constexpr size_t kFewParameters = 16;
constexpr int kNoSuchParameter = -1;
constexpr int kAmbiguousParameter = -2;

absl::Status AboutParameter(const absl::Status& status, std::string_view name) {
  return About("parameter", name, status);
}

}  // namespace

absl::StatusOr<const v1::Value*> Binder::Resolve(
    const v1::Binding& binding, std::span<const v1::StatementResult* const> earlier) {
  if (!binding.has_result()) return &binding.value();
  const v1::ResultRef& reference = binding.result();
  if (reference.statement() >= earlier.size()) {
    return kInvalidBinding("statement ", reference.statement(), " is not an earlier statement");
  }
  const v1::StatementResult& result = *earlier[reference.statement()];
  if (std::cmp_greater_equal(reference.column(), result.columns_size())) {
    return kInvalidBinding("statement ", reference.statement(), " has no column ",
                           reference.column());
  }
  const int column = static_cast<int>(reference.column());
  if (result.has_packed_rows()) {
    return &unpacked_.emplace_front(PackedReader::FirstValue(result.packed_rows().columns(column)));
  }
  if (result.rows().empty()) {
    return kInvalidBinding("statement ", reference.statement(), " returned no row");
  }
  return &result.rows(0).values(column);
}

absl::Status Binder::Constrain(std::span<const Codec> codecs) {
  codecs_.resize(names_.size());
  for (const Codec& codec : codecs) {
    ABSL_ASSIGN_OR_RETURN(const int index, IndexOf(codec.name()));
    if (std::exchange(codecs_[index], &codec) != nullptr) {
      return AboutParameter(kInvalidRequest("it has two contracts"), names_[index]);
    }
  }
  return absl::OkStatus();
}

absl::Status Binder::Capture(const StoredTemplate& stored) {
  if (!stored.parameters.empty()) {
    ABSL_RETURN_IF_ERROR(Constrain(stored.parameters));
  }
  for (const v1::Binding& constant : stored.definition.constants()) {
    ABSL_ASSIGN_OR_RETURN(const int index, Claim(constant.name(), State::kCaptured));
    if (constant.has_result()) {
      return AboutParameter(kInvalidBinding("a constant must be a value"), names_[index]);
    }
    ABSL_RETURN_IF_ERROR(Bind(index, constant.value()));
  }
  return absl::OkStatus();
}

absl::Status Binder::BindSomeByName(const Bindings& bindings,
                                    std::span<const v1::StatementResult* const> earlier) {
  for (const v1::Binding& binding : bindings) {
    ABSL_ASSIGN_OR_RETURN(const int index, Claim(binding.name(), State::kBound));
    const absl::StatusOr<const v1::Value*> value = Resolve(binding, earlier);
    if (!value.ok()) return AboutParameter(value.status(), names_[index]);
    ABSL_RETURN_IF_ERROR(Bind(index, **value));
  }
  return absl::OkStatus();
}

absl::Status Binder::BindByName(const Bindings& bindings,
                                std::span<const v1::StatementResult* const> earlier) {
  ABSL_RETURN_IF_ERROR(BindSomeByName(bindings, earlier));
  const auto* open = std::ranges::find(states_, State::kOpen);
  if (open == states_.end()) return Finish();
  const std::string_view hint =
      bindings.empty() ? "; a batch that may be empty needs `is_batch`" : "";
  return AboutParameter(kInvalidBinding("no value is bound to it", hint),
                        names_[open - states_.begin()]);
}

absl::Status Binder::CheckCount(int given) const {
  const int wanted = static_cast<int>(names_.size()) - claimed_;
  if (given == wanted) return absl::OkStatus();
  return kInvalidBinding(
      "the statement takes ", wanted, " values",
      std::ranges::contains(states_, State::kBound) ? " besides its `bindings`" : "",
      ", but was given ", given);
}

absl::Status Binder::BeginEncoding(int count) {
  encoded_.resize(count);
  scratches_.resize(count);
  return CheckCount(count);
}

absl::Status Binder::EncodeInRow(int index, const v1::Value& value) {
  scratches_[index].clear();
  const absl::StatusOr<Cell> cell = EncodeAt(index, value, scratches_[index]);
  if (!cell.ok()) return AboutParameter(cell.status(), names_[index]);
  encoded_[index] = *cell;
  return absl::OkStatus();
}

absl::StatusOr<std::span<const Cell>> Binder::EncodeByPosition(const Values& values) {
  ABSL_RETURN_IF_ERROR(BeginEncoding(values.size()));
  for (int i = 0; i < values.size(); ++i) ABSL_RETURN_IF_ERROR(EncodeInRow(i, values[i]));
  return encoded_;
}

absl::StatusOr<std::span<const Cell>> Binder::EncodeByPosition(const PackedReader& batch, int row) {
  const int count = static_cast<int>(batch.columns().size());
  ABSL_RETURN_IF_ERROR(BeginEncoding(count));
  for (int i = 0; i < count; ++i) {
    if (EncodeAsItIs(i, batch.columns()[i], row)) continue;
    packed_values_.resize(count);
    batch.columns()[i].Read(row, packed_values_[i]);
    ABSL_RETURN_IF_ERROR(EncodeInRow(i, packed_values_[i]));
  }
  return encoded_;
}

// Spares the commonest values the copy into a message. False leaves the decision to EncodeAt.
inline bool Binder::EncodeAsItIs(int index, const PackedReader::Column& column, int row) {
  if (!codecs_.empty() || column.IsNull(row)) return false;
  const exactness::Verdict* const verdict = statement_.verdict();
  const exactness::ParameterRule* const rule = verdict ? &verdict->parameters[index] : nullptr;
  if (column.form == v1::PackedColumn::FORM_DECIMAL) {
    const std::string_view digits = column.BytesAt(row);
    encoded_[index] = digits;
    return rule != nullptr && !rule->compared_as_text && Decimal::IsShortAndStored(digits) &&
           rule->Admit(digits, exactness::SentAs::kDecimal).ok();
  }
  if (rule != nullptr && rule->meets != ExactKind::kNone) return false;
  if (column.form == v1::PackedColumn::FORM_INTEGER) {
    encoded_[index] = column.BitsAt(row);
  } else if (column.form == v1::PackedColumn::FORM_TEXT) {
    encoded_[index] = column.BytesAt(row);
  } else {
    return false;
  }
  return true;
}

absl::Status Binder::BindByPosition(const Values& values) {
  ABSL_RETURN_IF_ERROR(CheckCount(values.size()));
  int index = 0;
  for (const v1::Value& value : values) {
    while (states_[index] != State::kOpen) ++index;
    ABSL_RETURN_IF_ERROR(Bind(index++, value));
  }
  return Finish();
}

std::vector<std::string> Binder::OpenNames() const {
  std::vector<std::string> open;
  for (size_t i = 0; i < names_.size(); ++i) {
    if (states_[i] != State::kCaptured) open.push_back(names_[i]);
  }
  return open;
}

absl::StatusOr<int> Binder::Claim(std::string_view name, State state) {
  ABSL_ASSIGN_OR_RETURN(const int index, IndexOf(name));
  if (states_[index] != State::kOpen) {
    return AboutParameter(kInvalidBinding(states_[index] == state ? "it is bound twice"
                                                                  : "the template has captured it"),
                          names_[index]);
  }
  states_[index] = state;
  ++claimed_;
  return index;
}

absl::StatusOr<int> Binder::IndexOf(std::string_view name) {
  const int count = static_cast<int>(names_.size());
  int index = kNoSuchParameter;
  if (names_.size() <= kFewParameters) {
    for (int i = 0; i < count; ++i) {
      const std::string_view candidate = names_[i];
      if (candidate != name && candidate.substr(1) != name) continue;
      index = index == kNoSuchParameter ? i : kAmbiguousParameter;
    }
  } else {
    for (int i = indexes_.empty() ? 0 : count; i < count; ++i) {
      const std::string_view candidate = names_[i];
      for (const std::string_view key : {candidate, candidate.substr(1)}) {
        if (!indexes_.emplace(key, i).second) indexes_[key] = kAmbiguousParameter;
      }
    }
    if (const auto found = indexes_.find(name); found != indexes_.end()) index = found->second;
  }
  if (index >= 0) return index;
  return AboutParameter(kInvalidBinding(index == kNoSuchParameter
                                            ? "the statement has no such parameter"
                                            : "several parameters have this name; add its prefix"),
                        name);
}

absl::StatusOr<Cell> Binder::EncodeAt(int index, const v1::Value& value, std::string& scratch) {
  const Codec* const codec = codecs_.empty() ? nullptr : codecs_[index];
  absl::StatusOr<Cell> cell =
      codec != nullptr ? codec->Encode(value, scratch) : Encode(value, scratch);
  const bool plain = statement_.verdict() == nullptr && codec == nullptr && !value.has_decimal() &&
                     !value.has_guid();
  if (plain || !cell.ok()) return cell;
  ABSL_RETURN_IF_ERROR(Admit(index, value, *cell));
  return cell;
}

absl::Status Binder::Admit(int index, const v1::Value& value, const Cell& cell) {
  using exactness::SentAs;
  SentAs sent_as = SentAs::kItself;
  if (const auto* text = std::get_if<std::string_view>(&cell)) {
    // A contract can make a decimal of an integer.
    if (value.has_decimal() || value.has_integer()) sent_as = SentAs::kDecimal;
    if (value.has_guid() && exactness::LooksLikeNumber(*text)) sent_as = SentAs::kGuid;
    if (value.has_local_time()) sent_as = SentAs::kLocalTime;
  }
  if (statement_.verdict() == nullptr) {
    if (sent_as == SentAs::kItself) return absl::OkStatus();
    ABSL_RETURN_IF_ERROR(statement_.RequireVerdict());
  }
  const exactness::ParameterRule& rule = statement_.verdict()->parameters[index];
  if (sent_as == SentAs::kDecimal && rule.compared_as_text) compared_decimals_.insert(index);
  return rule.Admit(cell, sent_as);
}

absl::Status Binder::Finish() {
  if (compared_decimals_.size() == compared_by_value_) return absl::OkStatus();
  compared_by_value_ = compared_decimals_.size();
  const std::vector<int> indexes(compared_decimals_.begin(), compared_decimals_.end());
  ABSL_RETURN_IF_ERROR(statement_.CompareAsDecimals(indexes));
  for (const int index : indexes) {
    if (!statement_.verdict()->parameters[index].compared_as_text) continue;
    return AboutParameter(exactness::ComparedAsText("a decimal", ExactKind::kDecimal),
                          names_[index]);
  }
  return absl::OkStatus();
}

absl::Status Binder::Bind(int index, const v1::Value& value) {
  std::string scratch;
  const absl::StatusOr<Cell> cell = EncodeAt(index, value, scratch);
  absl::Status status = !cell.ok()        ? cell.status()
                        : scratch.empty() ? statement_.Bind(index, *cell)
                                          : statement_.BindCopy(index, *cell);
  return status.ok() ? status : AboutParameter(status, names_[index]);
}

}  // namespace inkwell::storage
