#include "base/tokens.h"

#include <absl/log/check.h>
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <openssl/rand.h>

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/sha256.h"
#include "base/text.h"

namespace inkwell {
namespace {

constexpr ErrorKind kBadTokenFile{absl::StatusCode::kInvalidArgument, "BAD_TOKEN_FILE"};
constexpr std::string_view kHashPrefix = "sha256:";

bool IsTokenHash(std::string_view hash) {
  return absl::ConsumePrefix(&hash, kHashPrefix) && hash.size() == 64 &&
         std::ranges::all_of(hash, absl::ascii_isxdigit);
}

std::string HashOfToken(std::string_view token) {
  return absl::StrCat(kHashPrefix, Sha256Hex(token));
}

constexpr Role kGrantableRoles[] = {Role::kRead, Role::kWrite, Role::kAdmin};

}  // namespace

std::string_view RoleName(Role role) {
  constexpr std::string_view kNames[] = {"nobody", "read", "write", "admin"};
  return kNames[static_cast<int>(role)];
}

std::vector<std::string> RoleNames() {
  std::vector<std::string> names;
  for (const Role role : kGrantableRoles) names.emplace_back(RoleName(role));
  return names;
}

std::optional<Role> ParseRole(std::string_view name) {
  for (const Role role : kGrantableRoles) {
    if (absl::EqualsIgnoreCase(name, RoleName(role))) return role;
  }
  return std::nullopt;
}

std::string NewToken() {
  unsigned char bytes[32];
  CHECK_EQ(RAND_bytes(bytes, sizeof bytes), 1);
  return "inkwell_" + absl::WebSafeBase64Escape({reinterpret_cast<char*>(bytes), sizeof bytes});
}

absl::StatusOr<TokenFile> TokenFile::Parse(std::string_view text) {
  if (text.contains('\0')) return kBadTokenFile("the file is not UTF-8 text");
  TokenFile file;
  int number = 0;
  for (const std::string_view line : absl::StrSplit(absl::StripPrefix(text, "\uFEFF"), '\n')) {
    ++number;
    const std::vector<std::string_view> words = absl::StrSplit(
        line.substr(0, line.find('#')), absl::ByAsciiWhitespace(), absl::SkipEmpty());
    if (words.empty()) continue;
    if (words.size() != 3) return kBadTokenFile("line ", number, " is not NAME ROLE sha256:HEX");
    const std::optional<Role> role = ParseRole(words[1]);
    if (!role) return kBadTokenFile("line ", number, ": the role must be read, write or admin");
    std::string hash = absl::AsciiStrToLower(words[2]);
    if (!IsTokenHash(hash)) {
      return kBadTokenFile("line ", number, ": the hash must be sha256: and 64 hex digits");
    }
    if (!file.by_hash_.emplace(std::move(hash), Entry{std::string(words[0]), *role}).second) {
      return kBadTokenFile("line ", number, " repeats the hash of an earlier line");
    }
  }
  return file;
}

absl::StatusOr<std::string> TokenFile::LineFor(std::string_view name, Role role,
                                               std::string_view token) const {
  const auto is_plain = [](char c) { return absl::ascii_isgraph(c) && c != '#'; };
  if (name.empty() || !std::ranges::all_of(name, is_plain)) {
    return kBadTokenFile("a token's name is one word of ASCII, without #");
  }
  for (const auto& [hash, entry] : by_hash_) {
    if (entry.name == name) return kBadTokenFile("a token is already named ", Excerpt(name));
  }
  return absl::StrCat(name, " ", RoleName(role), " ", HashOfToken(token), "\n");
}

const TokenFile::Entry* TokenFile::Find(std::string_view token) const {
  const auto found = by_hash_.find(HashOfToken(token));
  return found == by_hash_.end() ? nullptr : &found->second;
}

}  // namespace inkwell
