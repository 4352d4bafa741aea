#pragma once

#include <string_view>
#include <vector>

#include "storage/sqlite/sql_tokens.h"

namespace inkwell::storage {

// Finds where one statement ends: at its first semicolon, or in a trigger at "; END;". This is the
// rule of sqlite3_complete. It feeds fingerprints, and can never change.
class StatementEnd {
 public:
  // Takes the next token that is no space or comment, and says whether it ends the statement.
  bool IsAt(const SqlToken& token);

  // Whether the tokens so far are a trigger that lacks its "; END".
  bool in_open_trigger() const { return place_ == kInTrigger || place_ == kAfterTriggerStep; }

 private:
  enum Place {
    kAtStart,
    kAfterExplain,
    kAfterCreate,
    kInOther,
    kInTrigger,
    kAfterTriggerStep,
    kAfterTriggerEnd
  };

  Place After(const SqlToken& token) const;

  Place place_ = kAtStart;
};

struct ScriptStatement {
  // From the first non-blank character after the previous statement, so with the comments before
  // it, through its semicolon. This rule feeds fingerprints, and can never change.
  std::string_view text;
  int line = 0;          // Of its first word, from 1.
  bool complete = true;  // Only the last can lack its semicolon, or a closing quote or END.
};

// `sql` from its first word on. Empty if it has only comments and semicolons.
std::string_view CodeOf(std::string_view sql);

// The statement at the start of `sql`, without its line. Its text is empty if there is none.
ScriptStatement FirstStatement(std::string_view sql);

// Splits SQL text where SQLite ends statements, in linear time. Comments after the last statement
// are dropped. The results point into `script`.
std::vector<ScriptStatement> SplitScript(std::string_view script);

}  // namespace inkwell::storage
