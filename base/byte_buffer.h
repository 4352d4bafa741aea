#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

namespace inkwell {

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

  void Append(char byte) {
    *Room(1) = byte;
    ++size_;
  }
  void Append(std::string_view part) {
    std::ranges::copy(part, Room(part.size()));
    size_ += part.size();
  }

  size_t size() const { return size_; }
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
