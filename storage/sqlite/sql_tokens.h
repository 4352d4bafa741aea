// Just enough of SQL's lexical rules to tell code from literals and comments.
#pragma once

#include <string>
#include <string_view>

namespace inkwell::storage {

struct SqlToken {
  enum Kind { kEnd, kSpace, kComment, kWord, kString, kQuotedName, kSymbol, kUnclosed };

  // Whether it is this keyword, in any case, or this symbol.
  bool Is(std::string_view code) const;
  // The text without its quotes.
  std::string Unquoted() const;

  Kind kind = kEnd;
  std::string_view text;
};

class SqlTokens {
 public:
  // The .NET adapter also ends a line comment at a CR, and has Unicode's whitespace.
  enum class Dialect { kSqlite, kAdapter };

  explicit SqlTokens(std::string_view sql, Dialect dialect = Dialect::kSqlite)
      : rest_(sql), dialect_(dialect) {}

  SqlToken Next();
  // Skips spaces and comments.
  SqlToken NextCode();
  // Takes the next code only if it Is(code).
  bool Accept(std::string_view code);

  std::string_view rest() const { return rest_; }

 private:
  SqlToken Take(SqlToken::Kind kind, size_t size);
  SqlToken TakeQuoted(char close);

  std::string_view rest_;
  Dialect dialect_;
};

}  // namespace inkwell::storage
