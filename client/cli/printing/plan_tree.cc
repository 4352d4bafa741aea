#include "client/cli/printing/plan_tree.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "client/cli/printing/value_text.h"

namespace inkwell::cli {

bool IsQueryPlan(const Columns& columns) {
  constexpr std::array<std::string_view, 4> kNames = {"id", "parent", "notused", "detail"};
  return std::ranges::equal(columns, kNames, {}, &v1::Column::name) && columns[0].table().empty();
}

absl::Status PrintPlanTree(RowSource next) {
  std::vector<v1::Row> steps;
  absl::flat_hash_map<int64_t, size_t> last_child;
  while (const v1::Row* row = next()) {
    last_child[row->values(1).integer()] = steps.size();
    steps.push_back(*row);
  }
  absl::flat_hash_map<int64_t, std::string> indent_of_children;
  ABSL_RETURN_IF_ERROR(WriteStdout("QUERY PLAN\n"));
  for (size_t i = 0; i < steps.size(); ++i) {
    const int64_t parent = steps[i].values(1).integer();
    const std::string indent = indent_of_children[parent];
    const bool is_last = last_child[parent] == i;
    indent_of_children[steps[i].values(0).integer()] = indent + (is_last ? "   " : "│  ");
    ABSL_RETURN_IF_ERROR(WriteStdout(absl::StrCat(indent, is_last ? "└─ " : "├─ ",
                                                  Printable(ValueText(steps[i].values(3))), "\n")));
  }
  return absl::OkStatus();
}

}  // namespace inkwell::cli
