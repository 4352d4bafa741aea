// The rows of a QueryResponse, straight to and from protobuf's wire format. A scan that builds a
// message for each value spends most of its time on that.
#pragma once

#include <google/protobuf/io/coded_stream.h>

#include <bit>
#include <cstring>
#include <string>
#include <string_view>

#include "base/byte_buffer.h"
#include "base/wire.h"
#include "inkwell/v1/database.pb.h"

namespace inkwell {

namespace wire {

inline constexpr uint8_t kColumn = Tag(v1::QueryResponse::kColumnsFieldNumber, kLengthDelimited);
inline constexpr uint8_t kRow = Tag(v1::QueryResponse::kRowsFieldNumber, kLengthDelimited);
inline constexpr uint8_t kPackedRows =
    Tag(v1::QueryResponse::kPackedRowsFieldNumber, kLengthDelimited);
inline constexpr uint8_t kValue = Tag(v1::Row::kValuesFieldNumber, kLengthDelimited);
inline constexpr uint8_t kNull = Tag(v1::Value::kNullFieldNumber, kVarint);
inline constexpr uint8_t kInteger = Tag(v1::Value::kIntegerFieldNumber, kVarint);
inline constexpr uint8_t kReal = Tag(v1::Value::kRealFieldNumber, kFixed64);
inline constexpr uint8_t kText = Tag(v1::Value::kTextFieldNumber, kLengthDelimited);
inline constexpr uint8_t kBlob = Tag(v1::Value::kBlobFieldNumber, kLengthDelimited);
inline constexpr uint8_t kDecimal = Tag(v1::Value::kDecimalFieldNumber, kLengthDelimited);

}  // namespace wire

// Appends rows to a serialised QueryResponse.
class RowWriter {
 public:
  RowWriter(std::string message, size_t expected_size)
      : buffer_(std::move(message), expected_size) {}

  void BeginRow() {
    uint8_t* out = Room(2);
    *out = wire::kRow;
    EndAt(out + 2);
    row_start_ = size();
  }
  void AddNull() { AddVarint(wire::kNull, 0); }
  void AddInteger(int64_t integer) {
    AddVarint(wire::kInteger,
              static_cast<uint64_t>(integer) << 1 ^ static_cast<uint64_t>(integer >> 63));
  }
  void AddReal(double real) {
    uint8_t* out = ValueOfSize(9);
    *out++ = wire::kReal;
    EndAt(Output::WriteLittleEndian64ToArray(std::bit_cast<uint64_t>(real), out));
  }
  void AddText(std::string_view utf8) { AddBytes(wire::kText, utf8); }
  void AddBlob(std::string_view bytes) { AddBytes(wire::kBlob, bytes); }
  void AddDecimal(std::string_view digits) { AddBytes(wire::kDecimal, digits); }
  // `tag` is that of a field of v1::Value.
  void AddBytes(uint8_t tag, std::string_view bytes) {
    uint8_t* out = ValueOfSize(1 + Output::VarintSize64(bytes.size()) + bytes.size());
    *out++ = tag;
    out = Output::WriteVarint64ToArray(bytes.size(), out);
    EndAt(out + bytes.copy(reinterpret_cast<char*>(out), bytes.size()));
  }
  void Add(const v1::Value& value) {
    uint8_t* out = ValueOfSize(value.ByteSizeLong());
    EndAt(value.SerializeWithCachedSizesToArray(out));
  }
  void EndRow() {
    const size_t length = size() - row_start_;
    if (const size_t extra = Output::VarintSize64(length) - 1) {
      uint8_t* row = Room(extra) - length;
      std::memmove(row + extra, row, length);
      EndAt(row + extra + length);
    }
    (void)Output::WriteVarint64ToArray(length, At(row_start_ - 1));
  }

  size_t size() const { return buffer_.size(); }
  // The first `size` bytes, which must end with a row.
  std::string Take(size_t size) && { return std::move(buffer_).Take(size); }

 private:
  using Output = google::protobuf::io::CodedOutputStream;

  uint8_t* At(size_t offset) { return reinterpret_cast<uint8_t*>(buffer_.data() + offset); }
  void EndAt(const uint8_t* end) { buffer_.EndAt(reinterpret_cast<const char*>(end)); }
  uint8_t* Room(size_t bytes) { return reinterpret_cast<uint8_t*>(buffer_.Room(bytes)); }
  uint8_t* ValueOfSize(size_t size) {
    uint8_t* out = Room(1 + 10 + size);
    *out++ = wire::kValue;
    return Output::WriteVarint64ToArray(size, out);
  }
  void AddVarint(uint8_t tag, uint64_t number) {
    uint8_t* out = ValueOfSize(1 + Output::VarintSize64(number));
    *out++ = tag;
    EndAt(Output::WriteVarint64ToArray(number, out));
  }

  ByteBuffer buffer_;
  size_t row_start_ = 0;
};

// Sets `row` from its bytes, reusing the memory of its values and dropping unknown fields. False if
// they are malformed. Unlike protobuf, it trusts the daemon that text is UTF-8.
bool ParseRow(std::string_view bytes, v1::Row& row);

}  // namespace inkwell
