#pragma once

#include <absl/strings/str_join.h>

#include <string>
#include <vector>

#include "tests/relations/vocabulary.h"
#include "tests/support/fixture.h"

namespace inkwell::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

// As ToLine(), with MISSING for an unset value and a suffix for each exact kind.
inline std::string RelationLine(v1::Row row) {
  for (v1::Value& value : *row.mutable_values()) {
    if (value.kind_case() == v1::Value::KIND_NOT_SET) value.set_text("MISSING");
    if (value.has_boolean()) value.set_text(value.boolean() ? "TRUE" : "FALSE");
    if (value.has_decimal()) value.set_text(value.decimal() + "m");
    if (value.has_date()) value.set_text(value.date() + "d");
    if (value.has_instant()) value.set_text(value.instant() + "t");
  }
  return ToLine(row);
}

// `code` is the reason without its prefix, and `node` the path in the metadata.
MATCHER_P2(IsRefusedAt, code, node, "") {
  v1::Error error = ToError(StatusOf(arg));
  const std::string actual = (*error.mutable_metadata())["node"];
  *result_listener << StatusOf(arg) << " at '" << actual << "'";
  return StatusOf(arg).code() == Code::kInvalidArgument &&
         error.reason() == absl::StrCat("SQLITE_REL_", code) && actual == node;
}

// The table `things`. Its `loose` is optional and nullable.
inline v1::Relation Things(std::string_view binding = "t") {
  return Table(binding, "things",
               {Required("id", kInt64), Required("name", kString), Required("price", kDecimal),
                Required(OrNull(ContractFor("nullable", kInt64))),
                Optional(ContractFor("optional", kInt64), "has_optional"),
                Optional(OrNull(ContractFor("loose", kInt64)), "has_loose")},
               {"id"});
}

inline v1::RelationQuery Selecting(v1::Relation root, std::string_view binding,
                                   const std::vector<std::string>& fields) {
  v1::RelationQuery query = Query(std::move(root));
  query.set_binding(binding);
  query.mutable_fields()->Add(fields.begin(), fields.end());
  return query;
}

class RelationTest : public DaemonTest {
 protected:
  struct Page {
    absl::Status status;
    Lines rows;
    std::string next_cursor;
  };

  void SetUp() override {
    DaemonTest::SetUp();
    Must(
        "CREATE TABLE things(id INTEGER PRIMARY KEY, name TEXT, price TEXT, nullable INTEGER, "
        "optional INTEGER, has_optional INTEGER, loose INTEGER, has_loose INTEGER)");
    Must(
        "INSERT INTO things VALUES (1, 'a', '10', 5, 5, 1, 5, 1), "
        "(2, 'a', '9.50', NULL, NULL, 0, NULL, 1), (3, 'b', '9.5', 7, 7, 1, NULL, 0)");
  }

  Page Fetch(const v1::RunRelationRequest& request) {
    Page page;
    RelationRows rows = client().RunRelation(request);
    for (const v1::Row& row : rows) page.rows.push_back(RelationLine(row));
    page.status = rows.status();
    page.next_cursor = rows.next_cursor();
    return page;
  }
  // A failure fails the test.
  Lines Results(const v1::RelationQuery& query, const std::vector<v1::Binding>& parameters = {}) {
    Page page = Fetch(RunRequest(query, parameters));
    EXPECT_OK(page.status);
    return std::move(page.rows);
  }

  // Whether the query compiles. Run must agree.
  absl::Status Verdict(const v1::RelationQuery& query) {
    const absl::Status compiled = client().CompileRelation(query).status();
    if (!compiled.ok()) {
      EXPECT_EQ(Fetch(RunRequest(query)).status.message(), compiled.message());
    }
    return compiled;
  }
  absl::Status Verdict(const v1::Relation& root, std::string_view binding = "") {
    return Verdict(Selecting(root, binding, {}));
  }
};

}  // namespace inkwell::test
