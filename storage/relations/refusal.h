// Why a query is refused, and its limits. relation.proto explains each.
#pragma once

#include <string>
#include <string_view>

#include "base/text.h"
#include "storage/errors.h"
#include "storage/settings.h"

namespace inkwell::storage::relations {

inline constexpr size_t kMaxQuerySize = 256 * kKiB;
inline constexpr size_t kMaxSqlSize = 256 * kKiB;
inline constexpr int kMaxNodes = 512;
inline constexpr int kMaxDepth = 32;
inline constexpr int kMaxSources = 16;
inline constexpr int kMaxFields = 512;
inline constexpr int kMaxKeys = 32;
inline constexpr size_t kMaxUniqueKeys = 64;

// Calling it with the path of a node and the parts of a message gives the status.
struct Refusal {
  std::string_view reason;

  template <typename... Parts>
  absl::Status operator()(std::string_view node, const Parts&... parts) const {
    const ErrorKind kind{Code::kInvalidArgument, reason};
    return WithMetadata(kind(parts..., " (at ", node, ")"), "node", node);
  }
};

inline constexpr Refusal kBadNode{"SQLITE_REL_NODE"};
inline constexpr Refusal kBadExpression{"SQLITE_REL_EXPRESSION"};
inline constexpr Refusal kBadConstant{"SQLITE_REL_CONSTANT"};
inline constexpr Refusal kBadTerminal{"SQLITE_REL_TERMINAL"};
inline constexpr Refusal kBadSource{"SQLITE_REL_SOURCE"};
inline constexpr Refusal kBadPath{"SQLITE_REL_PATH"};
inline constexpr Refusal kBadEncoding{"SQLITE_REL_ENCODING"};
inline constexpr Refusal kBadPresence{"SQLITE_REL_PRESENCE"};
inline constexpr Refusal kBadIdentity{"SQLITE_REL_IDENTITY"};
inline constexpr Refusal kBadField{"SQLITE_REL_FIELD"};
inline constexpr Refusal kBadParameter{"SQLITE_REL_PARAMETER"};
inline constexpr Refusal kBadJoin{"SQLITE_REL_JOIN"};
inline constexpr Refusal kNotBoolean{"SQLITE_REL_BOOLEAN"};
inline constexpr Refusal kNoEquality{"SQLITE_REL_EQUALITY_ENCODING"};
inline constexpr Refusal kBadComparison{"SQLITE_REL_COMPARISON"};
inline constexpr Refusal kUnsortable{"SQLITE_REL_ORDER_ENCODING"};
inline constexpr Refusal kTiesPossible{"SQLITE_REL_UNIQUE_ORDER"};
inline constexpr Refusal kInconsistent{"SQLITE_REL_INVALID"};
inline constexpr Refusal kBadCursor{"SQLITE_REL_CURSOR"};
inline constexpr Refusal kOverLimit{"SQLITE_REL_LIMIT"};

inline constexpr std::string_view kWholeQuery = "query";

// The path of an element of the repeated field `field` of the node at `path`.
inline std::string Element(std::string_view path, std::string_view field, int index) {
  return absl::StrCat(path, path.empty() ? "" : ".", field, "[", index, "]");
}

inline std::string Quoted(std::string_view name) { return absl::StrCat("\"", Excerpt(name), "\""); }

inline bool IsName(std::string_view name) { return !name.empty() && !name.contains('\0'); }

}  // namespace inkwell::storage::relations
