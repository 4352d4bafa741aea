#include "client/python/native/arrow_import.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>

#include <chrono>
#include <cmath>
#include <cstring>
#include <span>
#include <utility>

#include "storage/scalars/decimal.h"
#include "storage/scalars/time.h"

namespace inkwell::python {
namespace {

using ValueAdder = ArrowBatches::ValueAdder;
using storage::Instant;

template <typename Number>
Number ElementAt(const arrow::Array& array, int64_t index) {
  Number number;
  std::memcpy(&number, static_cast<const char*>(array.buffers[1]) + index * sizeof(Number),
              sizeof(Number));
  return number;
}

bool BitAt(const void* bits, int64_t index) {
  return (static_cast<const uint8_t*>(bits)[index / 8] >> index % 8 & 1) != 0;
}

void AddOrNull(const ValueAdder& add, const arrow::Array& array, int64_t row, RowPacker& rows) {
  const int64_t index = array.offset + row;
  const bool is_null =
      array.buffer_count == 0 || (array.buffers[0] != nullptr && !BitAt(array.buffers[0], index));
  is_null ? rows.AddNull() : add(array, index, rows);
}

// Calls `make` with a value of the integer type that `format` names, if it names one.
template <typename Make>
ValueAdder WithIntegerType(std::string_view format, Make make) {
  if (format == "c") return make(int8_t{});
  if (format == "C") return make(uint8_t{});
  if (format == "s") return make(int16_t{});
  if (format == "S") return make(uint16_t{});
  if (format == "i") return make(int32_t{});
  if (format == "I") return make(uint32_t{});
  if (format == "l") return make(int64_t{});
  return format == "L" ? ValueAdder(make(uint64_t{})) : nullptr;
}

template <typename Offset>
std::string_view BytesBetweenOffsets(const arrow::Array& array, int64_t index) {
  const auto* const data = static_cast<const char*>(array.buffers[2]);
  return {data + ElementAt<Offset>(array, index), data + ElementAt<Offset>(array, index + 1)};
}

// A view is a length and up to 12 bytes, or else a length, a prefix, a buffer and an offset.
std::string_view BytesOfView(const arrow::Array& array, int64_t index) {
  const auto [size, prefix, buffer, offset] = ElementAt<std::array<int32_t, 4>>(array, index);
  return {size <= 12 ? static_cast<const char*>(array.buffers[1]) + 16 * index + 4
                     : static_cast<const char*>(array.buffers[2 + buffer]) + offset,
          static_cast<size_t>(size)};
}

ValueAdder BytesAdder(std::string_view format) {
  const auto read = format.size() == 2               ? BytesOfView
                    : absl::ascii_islower(format[0]) ? BytesBetweenOffsets<int32_t>
                                                     : BytesBetweenOffsets<int64_t>;
  return [read, text = absl::ascii_tolower(format.back()) == 'u'](const arrow::Array& array,
                                                                  int64_t index, RowPacker& rows) {
    text ? rows.AddText(read(array, index)) : rows.AddBlob(read(array, index));
  };
}

// The format is "d:PRECISION,SCALE", and then the bits unless they are 128.
ValueAdder DecimalAdder(std::string_view format) {
  const std::vector<std::string_view> parts = absl::StrSplit(format, ',');
  int scale = 0;
  if (parts.size() < 2 || !absl::SimpleAtoi(parts[1], &scale) || scale < 0 ||
      (parts.size() > 2 && parts[2] != "128")) {
    return nullptr;
  }
  return [scale, value = v1::Value()](const arrow::Array& array, int64_t index,
                                      RowPacker& rows) mutable {
    using storage::Decimal;
    const auto digits = ElementAt<absl::int128>(array, index);
    Decimal number{digits < 0, digits < 0 ? -absl::uint128(digits) : absl::uint128(digits), scale};
    while (number.scale > Decimal::kMaxScale || number.coefficient > Decimal::kMaxCoefficient) {
      if (number.scale == 0 || number.coefficient % 10 != 0) {
        Raise(kBadValue(absl::StrFormat("%dE-%d", digits, scale), " has too many digits"));
      }
      number.coefficient /= 10;
      --number.scale;
    }
    Decimal::Buffer buffer;
    value.set_decimal(number.Write(buffer));
    rows.Add(value);
  };
}

// As "2027-01-02T16:00:00.0000000+00:00".
std::string TimeText(absl::int128 nanoseconds) {
  constexpr absl::int128 kBeyondAllYears = absl::int128(INT64_MAX / 2) * 100;
  if (nanoseconds % 100 != 0) {
    Raise(kBadValue("a timestamp is finer than 100 ns; round the column to microseconds"));
  }
  const absl::int128 ticks = std::clamp(nanoseconds, -kBeyondAllYears, kBeyondAllYears) / 100;
  const auto instant = Instant::At(
      std::chrono::sys_time<Instant::Ticks>(Instant::Ticks(static_cast<int64_t>(ticks))), 0);
  if (!instant) Raise(kBadValue(instant.error()));
  return instant->ToString();
}

// The format is "ts", a unit, ":" and the zone, if there is one.
ValueAdder TimestampAdder(std::string_view format) {
  const char unit = format[2];
  const int64_t nanoseconds = unit == 's'   ? 1'000'000'000
                              : unit == 'm' ? 1'000'000
                              : unit == 'u' ? 1000
                                            : 1;
  return [nanoseconds, has_zone = format.size() > 4, value = v1::Value()](
             const arrow::Array& array, int64_t index, RowPacker& rows) mutable {
    std::string text = TimeText(absl::int128(ElementAt<int64_t>(array, index)) * nanoseconds);
    if (has_zone) {
      value.set_instant(text);
    } else {  // As a naive datetime is written.
      text[10] = ' ';
      text.resize(text[26] != '0' ? 27 : text.substr(20, 6) != "000000" ? 26 : 19);
      value.set_local_time(text);
    }
    rows.Add(value);
  };
}

void AddDate(const arrow::Array& array, int64_t index, RowPacker& rows) {
  constexpr absl::int128 kNanosecondsInDay = 86'400'000'000'000;
  v1::Value value;
  value.set_date(TimeText(ElementAt<int32_t>(array, index) * kNanosecondsInDay).substr(0, 10));
  rows.Add(value);
}

template <typename Real>
void AddReal(const arrow::Array& array, int64_t index, RowPacker& rows) {
  rows.AddReal(ElementAt<Real>(array, index));
}

ValueAdder AdderFor(const arrow::Schema& column) {
  const std::string_view format = column.format;
  if (column.dictionary != nullptr) {
    const ValueAdder add = AdderFor(*column.dictionary);
    return !add ? nullptr : WithIntegerType(format, [&]<typename Key>(Key) {
      return [add](const arrow::Array& array, int64_t index, RowPacker& rows) {
        AddOrNull(add, *array.dictionary, static_cast<int64_t>(ElementAt<Key>(array, index)), rows);
      };
    });
  }
  if (format == "g") return AddReal<double>;
  if (format == "f") return AddReal<float>;
  if (format == "tdD") return AddDate;
  if (format.starts_with("d:")) return DecimalAdder(format);
  if (format.starts_with("ts")) return TimestampAdder(format);
  if (std::ranges::contains(std::array{"u", "U", "vu", "z", "Z", "vz"}, format)) {
    return BytesAdder(format);
  }
  if (format == "n") return [](const arrow::Array&, int64_t, RowPacker& rows) { rows.AddNull(); };
  if (format == "b") {
    return [](const arrow::Array& array, int64_t index, RowPacker& rows) {
      rows.AddInteger(BitAt(array.buffers[1], index) ? 1 : 0);
    };
  }
  return WithIntegerType(format, []<typename Integer>(Integer) {
    return [](const arrow::Array& array, int64_t index, RowPacker& rows) {
      const auto integer = ElementAt<Integer>(array, index);
      if (!std::in_range<int64_t>(integer)) Raise(kBadValue("an integer needs more than 64 bits"));
      rows.AddInteger(static_cast<int64_t>(integer));
    };
  });
}

}  // namespace

ArrowBatches::ArrowBatches(nb::handle source) {
  const nb::object capsule = source.attr("__arrow_c_stream__")();
  auto* const stream =
      static_cast<arrow::Stream*>(PyCapsule_GetPointer(capsule.ptr(), arrow::kStreamCapsule));
  if (stream == nullptr) throw nb::python_error();
  static_cast<arrow::Stream&>(stream_) = std::exchange(*stream, {});
  Check(stream_.get_schema(&stream_, &schema_));
  if (std::string_view(schema_.format) != "+s") Raise(kBadValue("it is one column, not a table"));
  for (const arrow::Schema* column : std::span(schema_.children, schema_.child_count)) {
    if (adders_.emplace_back(AdderFor(*column))) continue;
    Raise(kBadValue("the column ", column->name, " has Arrow's type '", column->format,
                    "', which Inkwell cannot store; cast it first"));
  }
}

std::vector<std::string> ArrowBatches::names() const {
  std::vector<std::string> names;
  for (const arrow::Schema* column : std::span(schema_.children, schema_.child_count)) {
    names.emplace_back(column->name);
  }
  return names;
}

void ArrowBatches::Check(int code) {
  if (code == 0) return;
  const char* const message = stream_.get_last_error(&stream_);
  Raise(kBadValue("the Arrow stream failed: ", message != nullptr ? message : std::strerror(code)));
}

bool ArrowBatches::AddRow(RowPacker& rows) {
  while (next_row_ == chunk_.length) {
    chunk_.Reset();
    int code = 0;
    {
      const nb::gil_scoped_release release;  // The source may need it on threads of its own.
      code = stream_.get_next(&stream_, &chunk_);
    }
    Check(code);
    if (chunk_.release == nullptr) return false;
    next_row_ = 0;
  }
  const int64_t row = chunk_.offset + next_row_++;
  for (size_t i = 0; i < adders_.size(); ++i) AddOrNull(adders_[i], *chunk_.children[i], row, rows);
  return true;
}

}  // namespace inkwell::python
