#include "storage/portable/json_tree.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "storage/dotnet/strings.h"
#include "storage/errors.h"

namespace inkwell::storage {

class JsonTree::Builder final : public nlohmann::json::json_sax_t {
 public:
  Builder(JsonTree& tree, size_t max_depth, size_t max_tokens)
      : tree_(tree), max_depth_(max_depth), max_tokens_(max_tokens) {}

  const absl::Status& Failure() const { return failure_; }

  bool null() override { return Add(JsonType::kNull, "null"); }
  bool boolean(bool value) override { return Add(JsonType::kBoolean, value ? "true" : "false"); }
  // Only integers written with a minus sign come here.
  bool number_integer(int64_t value) override {
    return Add(JsonType::kNumber, value == 0 ? "-0" : absl::AlphaNum(value).Piece());
  }
  bool number_unsigned(uint64_t value) override {
    return Add(JsonType::kNumber, absl::AlphaNum(value).Piece());
  }
  bool number_float(double, const std::string& text) override {
    return Add(JsonType::kNumber, text);
  }
  bool string(std::string& text) override { return Add(JsonType::kString, text); }
  bool key(std::string& text) override { return Add(JsonType::kString, text); }
  bool binary(binary_t&) override { return false; }
  bool start_object(size_t) override { return Open(JsonType::kObject); }
  bool start_array(size_t) override { return Open(JsonType::kArray); }
  bool end_object() override { return Close(); }
  bool end_array() override { return Close(); }

  bool parse_error(size_t position, const std::string&,
                   const nlohmann::json::exception& error) override {
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find("] ") + 2);  // The library's own name for the error.
    failure_ =
        kInvalidValue("the JSON cannot be read at byte ", position, ": ", Excerpt(cause, 200));
    return false;
  }

 private:
  bool Add(JsonType type, std::string_view text) {
    if (tree_.tokens_.size() == max_tokens_) {
      failure_ = kInvalidValue("the JSON has more than ", max_tokens_, " values and keys");
      return false;
    }
    tree_.tokens_.emplace_back(type, tree_.texts_.size(), text.size(), tree_.tokens_.size() + 1);
    tree_.texts_ += text;
    return true;
  }

  bool Open(JsonType type) {
    if (open_.size() == max_depth_) {
      failure_ = kInvalidValue("the JSON nests deeper than ", max_depth_, " levels");
      return false;
    }
    open_.push_back(tree_.tokens_.size());
    return Add(type, "");
  }

  bool Close() {
    tree_.tokens_[open_.back()].end = tree_.tokens_.size();
    open_.pop_back();
    return true;
  }

  JsonTree& tree_;
  size_t max_depth_;
  size_t max_tokens_;
  std::vector<size_t> open_;
  absl::Status failure_;
};

absl::StatusOr<JsonTree> JsonTree::Parse(std::string_view text, size_t max_depth,
                                         size_t max_tokens) {
  // The library would take a NUL for the end of the text, and ignore the rest.
  if (const size_t nul = text.find('\0'); nul != text.npos) {
    return kInvalidValue("the JSON cannot be read at byte ", nul + 1, ": NUL must be escaped");
  }
  JsonTree tree;
  Builder builder(tree, max_depth, max_tokens);
  if (!nlohmann::json::sax_parse(text.begin(), text.end(), &builder)) return builder.Failure();
  return tree;
}

JsonValue JsonTree::Root() const { return {this, 0}; }

std::vector<JsonValue> JsonValue::Children() const {
  const uint32_t keys = Type() == JsonType::kObject ? 1 : 0;
  std::vector<JsonValue> children;
  for (uint32_t next = index_ + 1; next < Token().end; next = children.back().Token().end) {
    children.push_back({tree_, next + keys});
  }
  return children;
}

absl::StatusOr<std::vector<JsonValue>> JsonValue::SortedMembers() const {
  ABSL_RETURN_IF_ERROR(Expect(JsonType::kObject));
  std::vector<JsonValue> members = Children();
  std::ranges::sort(members,
                    [](JsonValue a, JsonValue b) { return OrdinalLess(a.Key(), b.Key()); });
  const auto repeated = std::ranges::adjacent_find(members, {}, &JsonValue::Key);
  if (repeated != members.end()) return repeated->Refuse("a key is repeated");
  return members;
}

std::optional<JsonValue> JsonValue::Find(std::string_view key) const {
  if (Type() != JsonType::kObject) return std::nullopt;
  for (uint32_t next = index_ + 1; next < Token().end; next = tree_->tokens_[next + 1].end) {
    if (const JsonValue member(tree_, next + 1); member.Key() == key) return member;
  }
  return std::nullopt;
}

absl::StatusOr<JsonValue> JsonValue::Member(std::string_view key) const {
  if (const std::optional<JsonValue> member = Find(key)) return *member;
  ABSL_RETURN_IF_ERROR(Expect(JsonType::kObject));
  return Refuse(absl::StrCat("the member \"", key, "\" is missing"));
}

absl::StatusOr<JsonValue> JsonValue::Member(std::string_view key, JsonType type) const {
  ABSL_ASSIGN_OR_RETURN(const JsonValue member, Member(key));
  ABSL_RETURN_IF_ERROR(member.Expect(type));
  return member;
}

absl::Status JsonValue::Expect(JsonType type) const {
  static constexpr std::array kNames = {"null",     "a boolean", "a number",
                                        "a string", "an array",  "an object"};
  if (Type() == type) return absl::OkStatus();
  return Refuse(absl::StrCat("expected ", kNames[std::to_underlying(type)], ", not ",
                             kNames[std::to_underlying(Type())]));
}

absl::Status JsonValue::ExpectOnly(std::span<const std::string_view> keys) const {
  ABSL_ASSIGN_OR_RETURN(const std::vector<JsonValue> members, SortedMembers());
  for (const JsonValue member : members) {
    if (!std::ranges::contains(keys, member.Key())) {
      return member.Refuse(absl::StrCat("unknown member (known: ", absl::StrJoin(keys, ", "), ")"));
    }
  }
  return absl::OkStatus();
}

absl::Status JsonValue::Refuse(std::string_view cause) const {
  std::string pointer;
  for (JsonValue parent = tree_->Root(); parent.index_ != index_;) {
    const std::vector<JsonValue> children = parent.Children();
    const auto child = std::ranges::upper_bound(children, index_, {}, &JsonValue::index_) - 1;
    pointer += '/';
    pointer += parent.Type() == JsonType::kArray
                   ? absl::StrCat(child - children.begin())
                   : absl::StrReplaceAll(Excerpt(child->Key(), 40), {{"~", "~0"}, {"/", "~1"}});
    parent = *child;
  }
  return kInvalidValue(cause, ", at ", pointer.empty() ? "the top level" : pointer);
}

std::string MinimalJsonString(std::string_view text) { return nlohmann::json(text).dump(); }

}  // namespace inkwell::storage
