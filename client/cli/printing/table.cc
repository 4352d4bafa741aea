#include "client/cli/printing/table.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cwchar>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "client/cli/printing/value_text.h"

namespace inkwell::cli {
namespace {

constexpr size_t kSampleRows = 1000;
constexpr size_t kSampleBytes = 1 << 20;
constexpr size_t kMaxColumnWidth = 80;  // One long cell must not pad every other row.

struct Cell {
  std::string text;
  size_t width = 0;
  bool align_right = false;
};
using Line = std::vector<Cell>;

Cell MakeCell(std::string_view raw, bool align_right = false) {
  std::string text = Printable(raw);
  const size_t width = DisplayWidth(text);
  return {std::move(text), width, align_right};
}

Line MakeLine(const v1::Row& row, size_t columns) {
  Line line;
  for (const v1::Value& value : row.values()) {
    line.push_back(MakeCell(ValueText(value), value.has_integer() || value.has_real()));
  }
  line.resize(columns);
  return line;
}

absl::Status PrintLine(const Line& line, const std::vector<size_t>& widths) {
  std::string out;
  for (size_t i = 0; i < line.size(); ++i) {
    const Cell& cell = line[i];
    const size_t padding = widths[i] - std::min(widths[i], cell.width);
    if (i > 0) out += "  ";
    if (cell.align_right) out.append(padding, ' ');
    out += cell.text;
    if (!cell.align_right && i + 1 < line.size()) out.append(padding, ' ');
  }
  return WriteStdout(out += '\n');
}

// After `first`, whose first line has the names, it prints `row` and the rest.
absl::Status PrintFields(std::span<const Line> first, const v1::Row* row, RowSource next) {
  const Line& names = first[0];
  const std::vector<size_t> widths = {std::ranges::max(names, {}, &Cell::width).width, 0};
  auto print = [&, any = false](const Line& line) mutable -> absl::Status {
    ABSL_RETURN_IF_ERROR(WriteStdout(std::exchange(any, true) ? "\n" : ""));
    for (size_t i = 0; i < names.size(); ++i)
      ABSL_RETURN_IF_ERROR(PrintLine({names[i], line[i]}, widths));
    return absl::OkStatus();
  };
  for (const Line& line : first.subspan(1)) ABSL_RETURN_IF_ERROR(print(line));
  for (; row != nullptr; row = next()) ABSL_RETURN_IF_ERROR(print(MakeLine(*row, names.size())));
  return absl::OkStatus();
}

Line NamesOf(const Columns& columns) {
  Line names;
  for (const v1::Column& column : columns) names.push_back(MakeCell(column.name()));
  return names;
}

}  // namespace

size_t DisplayWidth(const std::string& text) {
  if (IsPlainAscii(text)) return text.size();
  std::wstring characters(text.size(), 0);
  const size_t count = std::mbstowcs(characters.data(), text.c_str(), text.size());
  if (count > text.size()) return text.size();
  size_t width = 0;
  // A character that the C library does not know has the width -1, and takes one cell.
  for (size_t i = 0; i < count; ++i) width += std::abs(wcwidth(characters[i]));
  return width;
}

absl::Status PrintFieldLines(const Columns& columns, RowSource next) {
  return PrintFields(std::array{NamesOf(columns)}, next(), next);
}

absl::Status PrintTable(const Columns& columns, RowSource next) {
  std::vector<size_t> widths(columns.size(), 1);
  std::vector<Line> sample = {NamesOf(columns)};

  const v1::Row* row = next();
  for (size_t bytes = 0; row && sample.size() <= kSampleRows && bytes < kSampleBytes;
       row = next()) {
    bytes += row->ByteSizeLong();
    sample.push_back(MakeLine(*row, widths.size()));
  }

  Line rule;
  for (size_t i = 0; i < widths.size(); ++i) {
    for (const Line& line : sample) {
      widths[i] = std::clamp(line[i].width, widths[i], kMaxColumnWidth);
    }
    rule.push_back(MakeCell(std::string(widths[i], '-')));
  }
  const size_t width = std::reduce(widths.begin(), widths.end(), 2 * (widths.size() - 1));
  if (const auto screen = SizeOfScreen();
      screen && width > screen->columns && widths.size() > 2 && sample.size() > 1) {
    return PrintFields(sample, row, next);
  }
  sample.insert(sample.begin() + 1, std::move(rule));

  for (const Line& line : sample) ABSL_RETURN_IF_ERROR(PrintLine(line, widths));
  for (; row; row = next()) ABSL_RETURN_IF_ERROR(PrintLine(MakeLine(*row, widths.size()), widths));
  return absl::OkStatus();
}

}  // namespace inkwell::cli
