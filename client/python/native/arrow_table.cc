#include "client/python/native/arrow_table.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <bit>
#include <chrono>
#include <cmath>
#include <span>

#include "base/packed_reader.h"
#include "client/python/native/errors.h"
#include "storage/scalars/decimal.h"
#include "storage/scalars/time.h"

namespace inkwell::python {
namespace {

using Packed = v1::PackedColumn;

// One column of one page.
struct Part {
  Packed* column;
  int rows;
};

// Gives each value that is not NULL to `visit`, with its row, until that fails.
template <typename Visit>
absl::Status ForEachValue(const Part& part, Visit visit) {
  const PackedReader::Column column(*part.column);
  for (int row = 0; row < part.rows; ++row) {
    if (column.IsNull(row)) continue;
    ABSL_RETURN_IF_ERROR(visit(column, row));
  }
  return absl::OkStatus();
}

// `convert` gives the Number for each value. The chunks of `out` must have their validity.
template <typename Number, typename Convert>
absl::Status ToNumbers(std::span<const Part> parts, ArrowTable::Column& out, Convert convert) {
  for (size_t i = 0; const Part& part : parts) {
    std::string& data = out.chunks[i++].data;
    data.assign(std::max<size_t>(part.rows * sizeof(Number), sizeof(std::string)), '\0');
    ABSL_RETURN_IF_ERROR(
        ForEachValue(part, [&](const PackedReader::Column& column, int row) -> absl::Status {
          ABSL_ASSIGN_OR_RETURN(const Number number, convert(column, row));
          std::memcpy(&data[row * sizeof(Number)], &number, sizeof(Number));
          return absl::OkStatus();
        }));
  }
  return absl::OkStatus();
}

absl::Status MixedKinds() {
  return kBadValue("its values are of several types; CAST it to one in the query");
}

absl::StatusOr<double> RealAt(const PackedReader::Column& column, int row) {
  constexpr int64_t kLastExact = int64_t{1} << 53;
  v1::Value value;
  column.Read(row, value);
  if (value.has_real()) return value.real();
  if (!value.has_integer()) return MixedKinds();
  if (value.integer() < -kLastExact || value.integer() > kLastExact) {
    return kBadValue("it has reals, and ", value.integer(), " cannot be one; CAST it in the query");
  }
  return static_cast<double>(value.integer());
}

absl::Status ToDecimals(std::span<const Part> parts, ArrowTable::Column& out) {
  constexpr int kDigits = 38;
  int scale = 0;
  for (const Part& part : parts) {
    ABSL_RETURN_IF_ERROR(ForEachValue(part, [&](const PackedReader::Column& column, int row) {
      scale = std::max(scale, storage::Decimal::Read(column.BytesAt(row)).value_or({}).scale);
      return absl::OkStatus();
    }));
  }
  std::array<absl::uint128, kDigits + 1> powers{1};
  for (int i = 1; i <= kDigits; ++i) powers[i] = powers[i - 1] * 10;
  out.format = absl::StrCat("d:", kDigits, ",", scale);
  return ToNumbers<absl::uint128>(
      parts, out,
      [&](const PackedReader::Column& column, int row) -> absl::StatusOr<absl::uint128> {
        const auto number = storage::Decimal::Read(column.BytesAt(row));
        if (!number || number->coefficient >= powers[kDigits - (scale - number->scale)]) {
          return kBadValue(column.BytesAt(row), " does not fit in 38 digits with ", scale,
                           " after the point; use decimal_round in the query");
        }
        const absl::uint128 digits = number->coefficient * powers[scale - number->scale];
        return number->negative ? -digits : digits;
      });
}

// Microseconds reach every year, so nanoseconds are only for a column that needs them.
absl::Status ToTimestamps(std::span<const Part> parts, ArrowTable::Column& out) {
  bool in_micros = true;
  const auto convert = [&](const PackedReader::Column& column, int row) -> absl::StatusOr<int64_t> {
    const auto instant = storage::Instant::Read(column.BytesAt(row));
    const int64_t ticks = instant ? instant->time().time_since_epoch().count() : 0;
    if (!instant || (in_micros ? ticks % 10 != 0 : std::abs(ticks) > INT64_MAX / 100)) {
      return kBadValue("it needs nanoseconds, which cannot count ", column.BytesAt(row));
    }
    return in_micros ? ticks / 10 : ticks * 100;
  };
  in_micros = ToNumbers<int64_t>(parts, out, convert).ok();
  out.format = in_micros ? "tsu:UTC" : "tsn:UTC";
  return in_micros ? absl::OkStatus() : ToNumbers<int64_t>(parts, out, convert);
}

absl::StatusOr<int32_t> DaysAt(const PackedReader::Column& column, int row) {
  const auto midnight = storage::Instant::ReadInSql(column.BytesAt(row));
  if (!midnight) return kBadValue(midnight.error());
  return std::chrono::floor<std::chrono::days>(midnight->time()).time_since_epoch().count();
}

// The buffers already have Arrow's layout.
void MoveBuffers(std::span<const Part> parts, bool numeric, ArrowTable::Column& out) {
  for (size_t i = 0; const Part& part : parts) {
    ArrowTable::Chunk& chunk = out.chunks[i++];
    chunk.offsets = std::move(*part.column->mutable_offsets());
    chunk.data = std::move(*part.column->mutable_data());
    numeric ? chunk.data.resize(part.rows * sizeof(int64_t))
            : chunk.offsets.resize((part.rows + 1) * sizeof(int32_t));
  }
}

// For a column without values, by SQLite's rules of affinity.
Packed::Form DeclaredForm(const v1::Column& column) {
  if (column.kind() == v1::SCALAR_KIND_DECIMAL) return Packed::FORM_DECIMAL;
  if (column.kind() == v1::SCALAR_KIND_INSTANT) return Packed::FORM_INSTANT;
  if (column.kind() == v1::SCALAR_KIND_DATE) return Packed::FORM_DATE;
  const auto has = [&](auto... words) {
    return (absl::StrContainsIgnoreCase(column.declared_type(), words) || ...);
  };
  if (has("INT")) return Packed::FORM_INTEGER;
  if (has("BLOB")) return Packed::FORM_BLOB;
  return has("REAL", "FLOA", "DOUB") ? Packed::FORM_REAL : Packed::FORM_TEXT;
}

absl::Status Convert(const v1::Column& declared, std::span<const Part> parts,
                     ArrowTable::Column& out) {
  Packed::Form form = Packed::FORM_NULL;
  for (const Part& part : parts) {
    const Packed::Form own = part.column->form();
    out.chunks.push_back({own == Packed::FORM_NULL ? std::string((part.rows + 7) / 8, '\0')
                                                   : part.column->validity()});
    if (own != Packed::FORM_NULL && own != form) {
      form = form == Packed::FORM_NULL ? own : Packed::FORM_MIXED;
    }
  }
  switch (form = form == Packed::FORM_NULL ? DeclaredForm(declared) : form) {
    case Packed::FORM_MIXED:
      out.format = "g";
      return ToNumbers<double>(parts, out, RealAt);
    case Packed::FORM_DECIMAL:
      return ToDecimals(parts, out);
    case Packed::FORM_INSTANT:
      return ToTimestamps(parts, out);
    case Packed::FORM_DATE:
      out.format = "tdD";
      return ToNumbers<int32_t>(parts, out, DaysAt);
    default:
      out.format = form == Packed::FORM_INTEGER ? "l"
                   : form == Packed::FORM_REAL  ? "g"
                   : form == Packed::FORM_BLOB  ? "z"
                                                : "u";
      MoveBuffers(parts, IsNumeric(form), out);
      return absl::OkStatus();
  }
}

}  // namespace

absl::StatusOr<ArrowTable> ArrowTable::Of(
    const std::vector<std::shared_ptr<v1::SqlResponse>>& pages) {
  const auto& declared = pages.front()->results(0).columns();
  ArrowTable table;
  std::vector<std::vector<Part>> parts(declared.size());
  for (const std::shared_ptr<v1::SqlResponse>& page : pages) {
    if (page->results().empty() || page->results(0).packed_rows().count() == 0) continue;
    v1::PackedRows& rows = *page->mutable_results(0)->mutable_packed_rows();
    ABSL_RETURN_IF_ERROR(PackedReader::Open(rows).status());
    if (rows.columns_size() != declared.size()) return absl::InternalError("a page is malformed");
    table.chunk_rows.push_back(rows.count());
    for (int i = 0; i < declared.size(); ++i) {
      parts[i].push_back({rows.mutable_columns(i), rows.count()});
    }
  }
  for (int i = 0; i < declared.size(); ++i) {
    ArrowTable::Column& column = table.columns.emplace_back(declared[i].name());
    if (const absl::Status status = Convert(declared[i], parts[i], column); !status.ok()) {
      return WithContext(status, absl::StrCat("the column ", column.name));
    }
  }
  return table;
}

}  // namespace inkwell::python
