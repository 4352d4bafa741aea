#include "storage/migrations/undo_part.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <optional>
#include <span>

#include "base/text.h"
#include "storage/errors.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {
namespace {

// How the tools' own markers begin, without case, blanks and ornaments. No prose begins so.
constexpr std::string_view kUpMarkers[] = {"+gooseup", "+migrateup", "+micrateup", "migrate:up",
                                           "!ups"};
constexpr std::string_view kDownMarkers[] = {
    "+goosedown",           // goose
    "+migratedown",         // sql-migrate
    "+micratedown",         // Micrate
    "migrate:down",         // dbmate
    "!downs",               // Play
    "@undo",                // MyBatis and dbdeploy
    "createabovedropbelow"  // tern
};

// Words that a heading may have besides its direction.
constexpr std::string_view kHeadingFillers[] = {"migration", "migrate", "goose",
                                                "script",    "section", "sql"};

enum class Cue {
  kNone,
  kUpMarker,
  kDownMarker,
  kUpHeading,    // "-- Up", "-- Up Migration". Headings could also be remarks.
  kDownHeading,  // "-- Down", "-- Down Migration: drops it"
  kDownRemark,   // "-- Down with the table"
  kUndoHeading,  // "-- Rollback"
};

Cue CueOf(std::string_view comment) {
  const std::string lower = absl::AsciiStrToLower(comment);
  std::string squeezed = lower;
  std::erase_if(squeezed, [](char c) {
    return !absl::ascii_isalnum(c) && !std::string_view("+:!@").contains(c);
  });
  const auto begins = [&](std::string_view marker) { return squeezed.starts_with(marker); };
  if (std::ranges::any_of(kUpMarkers, begins)) return Cue::kUpMarker;
  if (std::ranges::any_of(kDownMarkers, begins)) return Cue::kDownMarker;

  std::string title = lower.substr(0, lower.find_first_of(":("));
  std::ranges::replace_if(title, [](char c) { return !absl::ascii_isalnum(c); }, ' ');
  std::vector<std::string_view> words = absl::StrSplit(title, ' ', absl::SkipEmpty());
  if (begins("upmigration")) return Cue::kUpHeading;
  if (begins("downmigration")) return Cue::kDownHeading;
  const bool starts_down = !words.empty() && words[0] == "down";
  std::erase_if(words, [](auto word) { return std::ranges::contains(kHeadingFillers, word); });
  if (words.size() != 1) return starts_down ? Cue::kDownRemark : Cue::kNone;
  if (words[0] == "up") return Cue::kUpHeading;
  if (words[0] == "down") return Cue::kDownHeading;
  const bool undoes = words[0] == "undo" || words[0] == "rollback" || words[0] == "revert";
  return undoes ? Cue::kUndoHeading : Cue::kNone;
}

struct Comment {
  bool is_marker() const { return cue == Cue::kUpMarker || cue == Cue::kDownMarker; }
  bool is_heading() const { return cue == Cue::kUpHeading || cue == Cue::kDownHeading; }

  std::string_view text;
  Cue cue;
  int statement;        // The one that it comes before, or is inside.
  bool inside = false;  // Between two of the statement's words.
};

std::vector<Comment> CommentsOf(const v1::Migration& migration) {
  std::vector<Comment> comments;
  for (int i = 0; i < migration.statements_size(); ++i) {
    SqlTokens tokens(migration.statements(i), SqlTokens::Dialect::kAdapter);
    std::optional<size_t> after_code;  // The first comment since the latest code.
    for (SqlToken token = tokens.Next(); token.kind != SqlToken::kEnd; token = tokens.Next()) {
      if (token.kind == SqlToken::kComment) {
        comments.push_back({token.text, CueOf(token.text), after_code ? i + 1 : i});
      } else if (token.kind != SqlToken::kSpace) {
        for (Comment& each : std::span(comments).subspan(after_code.value_or(comments.size()))) {
          each.statement = i;
          each.inside = true;
        }
        after_code = comments.size();
      }
    }
  }
  return comments;
}

// Headings count only where they divide the whole text, as in node-sqlite and node-pg-migrate.
bool IsDividedByHeadings(std::span<const Comment> comments) {
  const auto opens = [](const Comment& c) {
    return c.is_heading() && !c.inside && c.statement == 0;
  };
  const auto is_up = [](const Comment& c) { return c.cue == Cue::kUpHeading && !c.inside; };
  return std::ranges::any_of(comments, opens) && std::ranges::any_of(comments, is_up) &&
         std::ranges::none_of(comments, &Comment::is_marker);
}

absl::Status MayStartUndoPart(std::string_view comment) {
  return kInvalidPlan("the comment \"", Excerpt(comment, 60), "\" may start an undo part; if it ",
                      "does, write \"-- migrate:down\" in its place, and if not, reword it");
}

}  // namespace

UndoPart UndoPart::Of(const v1::Migration& migration) {
  const std::vector<Comment> comments = CommentsOf(migration);
  const bool headed = IsDividedByHeadings(comments);
  UndoPart part;
  const auto doubt = [&](int statement, const absl::Status& status) {
    if (part.doubt.ok()) part.doubtful = statement;
    part.doubt.Update(status);
  };
  bool undoing = false;
  auto comment = comments.begin();
  for (int i = 0; i < migration.statements_size(); ++i) {
    std::string_view unclear;
    for (; comment != comments.end() && comment->statement == i; ++comment) {
      const Cue cue = comment->cue;
      const bool divides = comment->is_marker() || (headed && comment->is_heading());
      if (comment->inside) {
        if (comment->is_marker() || (divides && undoing && cue == Cue::kUpHeading)) {
          doubt(i,
                kInvalidPlan("a semicolon is missing before \"", Excerpt(comment->text, 60), "\""));
        }
      } else if (divides) {
        undoing = cue == Cue::kDownMarker || cue == Cue::kDownHeading;
        unclear = {};
      } else if (absl::StripTrailingAsciiWhitespace(comment->text).ends_with(';')) {
        unclear = {};  // The undo part is itself in comments.
      } else if (cue == Cue::kDownHeading || cue == Cue::kUndoHeading ||
                 (headed && cue == Cue::kDownRemark)) {
        unclear = comment->text;
      }
    }
    if (!unclear.empty() && !undoing && i > 0) doubt(i, MayStartUndoPart(unclear));
    part.holds.push_back(undoing);
  }
  // Then "Up" and "Down" may well be two lines of a description at the top.
  if (headed && !std::ranges::contains(part.holds, false)) {
    const auto down = std::ranges::find(comments, Cue::kDownHeading, &Comment::cue);
    doubt(0, MayStartUndoPart(down->text));
  }
  return part;
}

}  // namespace inkwell::storage
