#pragma once

#include <absl/status/statusor.h>
#include <iconv.h>

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"

namespace inkwell::cli {

inline constexpr ErrorKind kBadInput{absl::StatusCode::kInvalidArgument, "BAD_INPUT"};

// What to say of text that is not UTF-8.
inline constexpr std::string_view kNotUtf8 =
    "the text is not UTF-8; name its encoding, as in --encoding windows-1252 or --encoding utf-16";

// A file or standard input, as UTF-8 without a byte order mark, through a window that moves on.
class TextInput {
 public:
  // The longest line or record.
  static constexpr size_t kMaxWindow = 32 << 20;

  // `path` is "-" for standard input. Without an `encoding` the bytes are passed on unchecked.
  static absl::StatusOr<TextInput> Open(const std::string& path, const std::string& encoding);
  explicit TextInput(std::string text) : buffer_(std::move(text)), ended_(true) {}

  std::string_view window() const { return std::string_view(buffer_).substr(start_); }
  // Whether nothing follows the window.
  bool ended() const { return ended_; }
  // Makes the window longer, unless it has ended. Earlier views of it become invalid.
  absl::Status Extend();
  void Consume(size_t bytes) { start_ += bytes; }

  // The next line without its end, valid until the next call. Nothing at the end. Lines end in LF,
  // unless the text has only CRs.
  absl::StatusOr<std::optional<std::string_view>> NextLine();

  // Before anything is read: copies a pipe to a temporary file, so that Rewind can start over.
  absl::Status AllowRewind();
  absl::Status Rewind();

  // From 0 to 1. Nothing if the size is not known.
  std::optional<double> FractionRead() const;

 private:
  TextInput() = default;
  absl::Status Decode(bool last);

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, nullptr};
  std::unique_ptr<void, int (*)(iconv_t)> decoder_{nullptr, nullptr};
  std::string encoding_;
  std::string undecoded_;
  std::string buffer_;
  size_t start_ = 0;
  int64_t origin_ = 0;  // In the file.
  char line_end_ = '\n';
  bool has_had_line_ = false;
  bool at_start_ = true;
  bool ended_ = false;
};

}  // namespace inkwell::cli
