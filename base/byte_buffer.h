#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

namespace inkwell {

// These two write at `out`, and give the end of what they wrote.
template <typename Number>
char* PutNumber(char* out, Number number) {
  std::memcpy(out, &number, sizeof number);
  return out + sizeof number;
}

inline char* PutBytes(char* out, std::string_view bytes) {
  const size_t size = bytes.size();
  // Two moves that overlap take less time than a call.
  const auto put_both_ends = [&](size_t part) {
    std::memcpy(out, bytes.data(), part);
    std::memcpy(out + size - part, bytes.data() + size - part, part);
  };
  if (size > 16) {
    std::memcpy(out, bytes.data(), size);
  } else if (size >= 8) {
    put_both_ends(8);
  } else if (size >= 4) {
    put_both_ends(4);
  } else if (size >= 2) {
    put_both_ends(2);
  } else if (size == 1) {
    *out = bytes.front();
  }
  return out + size;
}

// A string that is built from very many small parts. Its appends are inline, and the caller may
// write straight into it.
class ByteBuffer {
 public:
  ByteBuffer() = default;
  ByteBuffer(std::string start, size_t expected_size)
      : bytes_(std::move(start)), size_(bytes_.size()) {
    bytes_.reserve(expected_size);
  }

  // The end, with space for `count` more bytes after it. EndAt keeps what was written there.
  char* Room(size_t count) {
    if (size_ + count > bytes_.size()) [[unlikely]] {
      Grow(count);
    }
    return bytes_.data() + size_;
  }
  void EndAt(const char* end) { size_ = end - bytes_.data(); }

  void Append(std::string_view part) { EndAt(PutBytes(Room(part.size()), part)); }
  template <typename Number>
  void AppendNumber(Number number) {
    EndAt(PutNumber(Room(sizeof number), number));
  }

  size_t size() const { return size_; }
  size_t capacity() const { return bytes_.size(); }
  char* data() { return bytes_.data(); }
  std::string_view view() const { return {bytes_.data(), size_}; }
  void Clear() { size_ = 0; }

  // The first `count` bytes.
  std::string Take(size_t count) && {
    bytes_.resize(count);
    return std::move(bytes_);
  }

 private:
  [[gnu::noinline]] void Grow(size_t count) {
    bytes_.resize_and_overwrite(std::max(bytes_.capacity(), 2 * size_ + count),
                                [](char*, size_t size) { return size; });
  }

  std::string bytes_;  // All of the space, of which `size_` bytes are in use.
  size_t size_ = 0;
};

}  // namespace inkwell
