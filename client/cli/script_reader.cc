#include "client/cli/script_reader.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "storage/sqlite/script.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::cli {

std::vector<ScriptReader::Item> ScriptReader::Add(std::string_view line) {
  if (++lines_ == 1) line = absl::StripPrefix(line, "\uFEFF");
  line = absl::StripSuffix(line, "\r");
  const std::string_view trimmed = absl::StripAsciiWhitespace(line);
  if (trimmed.starts_with('.') && !has_unfinished()) {
    TakeUnfinished();
    return {{std::string(trimmed), lines_}};
  }
  pending_.append(line).push_back('\n');
  std::vector<Item> items;
  if (!line.contains(';')) return items;
  size_t used = 0;
  for (const storage::ScriptStatement& statement : storage::SplitScript(pending_)) {
    if (!statement.complete) break;
    items.push_back({std::string(statement.text), pending_line_ + statement.line - 1});
    used = statement.text.data() + statement.text.size() - pending_.data();
  }
  pending_line_ += std::count(pending_.begin(), pending_.begin() + used, '\n');
  pending_.erase(0, used);
  return items;
}

std::optional<ScriptReader::Item> ScriptReader::TakeUnfinished() {
  std::optional<Item> item;
  if (const auto statements = storage::SplitScript(pending_); !statements.empty()) {
    item = {std::string(statements[0].text), pending_line_ + statements[0].line - 1};
  }
  pending_.clear();
  pending_line_ = lines_ + 1;
  return item;
}

bool ScriptReader::has_unfinished() const {
  return storage::SqlTokens(pending_).NextCode().kind != storage::SqlToken::kEnd;
}

}  // namespace inkwell::cli
