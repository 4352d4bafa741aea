#include "client/cli/text/script_reader.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "storage/dotnet/strings.h"
#include "storage/sqlite/script.h"
#include "storage/sqlite/sql_tokens.h"

namespace inkwell::cli {

std::vector<ScriptReader::Item> ScriptReader::Add(std::string_view line) {
  if (++lines_ == 1) line = absl::StripPrefix(line, "\uFEFF");
  line = absl::StripSuffix(line, "\r");
  const std::string_view trimmed = absl::StripAsciiWhitespace(line);
  if ((trimmed.starts_with('.') || trimmed.starts_with('\\')) && !has_unfinished()) {
    TakeUnfinished();
    return {{std::string(trimmed), lines_}};
  }
  pending_.append(line).push_back('\n');
  std::vector<Item> items;
  if (!line.contains(';') || !ScanForEnd()) return items;
  size_t used = 0;
  for (const storage::ScriptStatement& statement : storage::SplitScript(pending_)) {
    if (!statement.complete) break;
    items.push_back({std::string(statement.text), pending_line_ + statement.line - 1});
    used = statement.text.data() + statement.text.size() - pending_.data();
  }
  pending_line_ += std::count(pending_.begin(), pending_.begin() + used, '\n');
  pending_.erase(0, used);
  scanned_ = 0;
  end_ = {};
  return items;
}

// It goes on where it stopped, so that a statement of many lines takes linear time.
bool ScriptReader::ScanForEnd() {
  using storage::SqlToken;
  storage::SqlTokens tokens(std::string_view(pending_).substr(scanned_));
  for (SqlToken token = tokens.NextCode();
       token.kind != SqlToken::kEnd && token.kind != SqlToken::kUnclosed;
       token = tokens.NextCode()) {
    if (!storage::IsBlank(token.text) && end_.IsAt(token)) return true;  // As FirstStatement does.
    scanned_ = pending_.size() - tokens.rest().size();
  }
  return false;
}

std::optional<ScriptReader::Item> ScriptReader::TakeUnfinished() {
  std::optional<Item> item;
  if (const auto statements = storage::SplitScript(pending_); !statements.empty()) {
    item = {std::string(statements[0].text), pending_line_ + statements[0].line - 1};
  }
  pending_.clear();
  scanned_ = 0;
  end_ = {};
  pending_line_ = lines_ + 1;
  return item;
}

bool ScriptReader::has_unfinished() const {
  return storage::SqlTokens(pending_).NextCode().kind != storage::SqlToken::kEnd;
}

absl::Status ReadScript(TextInput& input,
                        absl::FunctionRef<absl::Status(const ScriptReader::Item&)> run) {
  const auto run_at_line = [&](const ScriptReader::Item& item) {
    const absl::Status status = run(item);
    return status.ok() ? status : WithContext(status, absl::StrCat("line ", item.line));
  };
  ScriptReader reader;
  while (true) {
    ABSL_ASSIGN_OR_RETURN(const std::optional<std::string_view> line, input.NextLine());
    if (!line) break;
    for (const ScriptReader::Item& item : reader.Add(*line))
      ABSL_RETURN_IF_ERROR(run_at_line(item));
  }
  return reader.TakeUnfinished().transform(run_at_line).value_or(absl::OkStatus());
}

}  // namespace inkwell::cli
