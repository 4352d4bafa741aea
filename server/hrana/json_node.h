#pragma once

#include <absl/status/statusor.h>

#include <boost/json/value.hpp>
#include <span>
#include <string>
#include <string_view>

#include "storage/errors.h"

namespace inkwell::server::hrana {

// A place in a JSON document, which may hold nothing. A failure says where it is. The nodes that
// lead to it must outlive it.
class JsonNode {
 public:
  explicit JsonNode(const boost::json::value& root) : value_(&root) {}

  JsonNode operator[](std::string_view key) const;

  // Whether it is there and not null.
  explicit operator bool() const { return value_ != nullptr && !value_->is_null(); }

  absl::StatusOr<std::string_view> Text() const;
  absl::StatusOr<double> Number() const;
  absl::StatusOr<int32_t> Int32() const;
  absl::StatusOr<bool> Boolean() const;
  // The index of its text in `names`.
  absl::StatusOr<size_t> OneOf(std::span<const std::string_view> names) const;

  absl::Status ForEach(absl::FunctionRef<absl::Status(const JsonNode&)> visit) const;

  absl::Status MustBe(std::string_view what) const;

 private:
  JsonNode(const boost::json::value* value, const JsonNode* parent, std::string_view key,
           size_t index)
      : value_(value), parent_(parent), key_(key), index_(index) {}

  std::string Path() const;

  const boost::json::value* value_;
  const JsonNode* parent_ = nullptr;
  std::string_view key_;  // Empty for an element of an array.
  size_t index_ = 0;
};

}  // namespace inkwell::server::hrana
