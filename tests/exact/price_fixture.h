#pragma once

#include "tests/support/fixture.h"

namespace inkwell::test {

// As ToLines, with decimals, instants and dates as their texts.
inline Lines Texts(v1::StatementResult result) {
  for (v1::Row& row : *result.mutable_rows()) {
    for (v1::Value& value : *row.mutable_values()) {
      if (value.has_decimal()) value.set_text(std::string(value.decimal()));
      if (value.has_instant()) value.set_text(std::string(value.instant()));
      if (value.has_date()) value.set_text(std::string(value.date()));
    }
  }
  return ToLines(result);
}

inline auto IsRefusedSaying(std::string_view text) {
  return FailsSaying(Code::kInvalidArgument, std::string(text));
}

// The same three prices in the table `plain`, as text, and in the table `exact`.
class PriceTest : public DaemonTest {
 protected:
  void SetUp() override {
    ASSERT_NO_FATAL_FAILURE(DaemonTest::SetUp());
    Must("CREATE TABLE plain(id INTEGER PRIMARY KEY, close TEXT, volume INTEGER, as_of TEXT)");
    Must(
        "CREATE TABLE exact(id INTEGER PRIMARY KEY, close TEXT COLLATE exact_decimal, "
        "volume INTEGER, as_of TEXT COLLATE exact_instant)");
    Must(
        "INSERT INTO plain VALUES (1, '99.99', 100, '2027-01-04T09:30:00.0000000-05:00'), "
        "(2, '751.50', 2, '2027-01-04T12:00:00.0000000+00:00'), "
        "(3, '10.50', 30, '2025-12-31T23:30:00.0000000-05:00')");
    Must("INSERT INTO exact SELECT * FROM plain");
  }

  template <typename... Parts>
  Lines Values(std::string_view sql, Parts&&... parts) {
    return Texts(Must(sql, std::forward<Parts>(parts)...));
  }
};

}  // namespace inkwell::test
