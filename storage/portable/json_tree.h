// Parsed JSON that keeps what an ordinary tree loses: the text of numbers and repeated keys.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace inkwell::storage {

enum class JsonType : uint8_t { kNull, kBoolean, kNumber, kString, kArray, kObject };

class JsonValue;

// Every failure in this file is kInvalidValue.
class JsonTree {
 public:
  static absl::StatusOr<JsonTree> Parse(std::string_view text, size_t max_depth,
                                        size_t max_tokens = SIZE_MAX);

  // Valid while the tree stays where it is.
  JsonValue Root() const;

 private:
  friend class JsonValue;
  class Builder;

  struct Token {
    JsonType type;
    uint32_t text_offset;
    uint32_t text_size;
    uint32_t end;  // The token after this one and all that it holds.
  };

  std::vector<Token> tokens_;  // In document order. A member is two: its key, then its value.
  std::string texts_;
};

class JsonValue {
 public:
  JsonType Type() const { return Token().type; }
  // A string's content, or a number or boolean as it was written.
  std::string_view Text() const {
    return {tree_->texts_.data() + Token().text_offset, Token().text_size};
  }
  // Of an object's member.
  std::string_view Key() const { return JsonValue(tree_, index_ - 1).Text(); }

  // An array's elements or an object's members, in document order.
  std::vector<JsonValue> Children() const;
  // An object's members in ordinal order. Fails if a key is repeated.
  absl::StatusOr<std::vector<JsonValue>> SortedMembers() const;
  std::optional<JsonValue> Find(std::string_view key) const;
  absl::StatusOr<JsonValue> Member(std::string_view key) const;
  absl::StatusOr<JsonValue> Member(std::string_view key, JsonType type) const;

  absl::Status Expect(JsonType type) const;
  // Fails unless this is an object with at most one member for each of `keys`, and no other.
  absl::Status ExpectOnly(std::span<const std::string_view> keys) const;
  // `cause`, followed by this value's JSON pointer.
  absl::Status Refuse(std::string_view cause) const;

 private:
  friend class JsonTree;

  JsonValue(const JsonTree* tree, uint32_t index) : tree_(tree), index_(index) {}
  const JsonTree::Token& Token() const { return tree_->tokens_[index_]; }

  const JsonTree* tree_;
  uint32_t index_;
};

// `text` in quotes, with no more escapes than JSON needs.
std::string MinimalJsonString(std::string_view text);

}  // namespace inkwell::storage
