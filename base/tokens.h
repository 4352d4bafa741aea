// Bearer tokens, and the file that holds their hashes: one "NAME ROLE sha256:HEX" a line.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace inkwell {

// Each may do all that those before it may.
enum class Role { kNobody, kRead, kWrite, kAdmin };

std::string_view RoleName(Role role);
// Those that a caller can be given: "read", "write" and "admin".
std::vector<std::string> RoleNames();
// One of RoleNames, in any case.
std::optional<Role> ParseRole(std::string_view name);

// 256 random bits, so a plain hash is enough to keep it secret.
std::string NewToken();

class TokenFile {
 public:
  // A failure names the line, and repeats none of it: it might be a token.
  static absl::StatusOr<TokenFile> Parse(std::string_view text);

  // The line for one more token. Fails if the name is taken or is not one word.
  absl::StatusOr<std::string> LineFor(std::string_view name, Role role,
                                      std::string_view token) const;

  struct Entry {
    std::string name;
    Role role;
  };
  // Null if the token is not in the file.
  const Entry* Find(std::string_view token) const;

 private:
  absl::flat_hash_map<std::string, Entry> by_hash_;
};

}  // namespace inkwell
