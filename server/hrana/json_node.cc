#include "server/hrana/json_node.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <boost/json/src.hpp>

namespace inkwell::server::hrana {

JsonNode JsonNode::operator[](std::string_view key) const {
  const boost::json::object* const object = value_ != nullptr ? value_->if_object() : nullptr;
  return {object != nullptr ? object->if_contains(key) : nullptr, this, key, 0};
}

absl::StatusOr<std::string_view> JsonNode::Text() const {
  if (!*this || !value_->is_string()) return MustBe("a string");
  return std::string_view(value_->get_string());
}

absl::StatusOr<double> JsonNode::Number() const {
  if (!*this || !value_->is_number()) return MustBe("a number");
  return value_->to_number<double>();
}

absl::StatusOr<int32_t> JsonNode::Int32() const {
  if (*this) {
    if (const auto number = value_->try_to_number<int32_t>()) return *number;
  }
  return MustBe("a 32-bit integer");
}

absl::StatusOr<bool> JsonNode::Boolean() const {
  if (!*this || !value_->is_bool()) return MustBe("true or false");
  return value_->get_bool();
}

absl::StatusOr<size_t> JsonNode::OneOf(std::span<const std::string_view> names) const {
  if (*this && value_->is_string()) {
    const auto found = std::ranges::find(names, std::string_view(value_->get_string()));
    if (found != names.end()) return found - names.begin();
  }
  return MustBe(absl::StrCat("one of ", absl::StrJoin(names, ", ")));
}

absl::Status JsonNode::ForEach(absl::FunctionRef<absl::Status(const JsonNode&)> visit) const {
  if (!*this || !value_->is_array()) return MustBe("an array");
  for (size_t index = 0; const boost::json::value& element : value_->get_array()) {
    ABSL_RETURN_IF_ERROR(visit(JsonNode(&element, this, "", index++)));
  }
  return absl::OkStatus();
}

absl::Status JsonNode::MustBe(std::string_view what) const {
  return storage::kInvalidRequest(Path(), " must be ", what);
}

std::string JsonNode::Path() const {
  if (parent_ == nullptr) return "";
  const std::string above = parent_->Path();
  if (key_.empty()) return absl::StrCat(above, "[", index_, "]");
  return absl::StrCat(above, above.empty() ? "" : ".", key_);
}

}  // namespace inkwell::server::hrana
