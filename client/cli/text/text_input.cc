#include "client/cli/text/text_input.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

namespace inkwell::cli {
namespace {

constexpr size_t kChunkSize = 256 << 10;

// Appends up to `size` bytes, as soon as there are any, and says whether the file has ended.
absl::StatusOr<bool> ReadChunk(std::FILE* file, size_t size, std::string& to) {
  ssize_t count = 0;
  to.resize_and_overwrite(to.size() + size, [&, before = to.size()](char* data, size_t) {
    count = read(fileno(file), data + before, size);
    return before + std::max<ssize_t>(count, 0);
  });
  if (count < 0) return absl::ErrnoToStatus(errno, "cannot read the input");
  return count == 0;
}

std::optional<int64_t> SizeOfFile(std::FILE* file) {
  struct stat status{};
  if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return status.st_size;
}

}  // namespace

absl::StatusOr<TextInput> TextInput::Open(const std::string& path, const std::string& encoding) {
  TextInput input;
  input.encoding_ = encoding;
  if (path == "-") {
    input.file_ = {stdin, [](std::FILE*) { return 0; }};
  } else {
    input.file_ = {std::fopen(path.c_str(), "rbe"), std::fclose};
  }
  if (!input.file_) return absl::ErrnoToStatus(errno, absl::StrCat("cannot open ", path));
  input.origin_ = std::max<int64_t>(lseek(fileno(input.file_.get()), 0, SEEK_CUR), 0);
  if (encoding.empty()) return input;
  iconv_t decoder = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(decoder) == -1) {
    return kBadInput("there is no encoding ", encoding, "; iconv --list shows them");
  }
  input.decoder_ = {decoder, iconv_close};
  return input;
}

absl::Status TextInput::Extend() {
  if (ended_) return absl::OkStatus();
  buffer_.erase(0, std::exchange(start_, 0));
  if (buffer_.size() > kMaxWindow) {
    return kBadInput("a row is longer than ", kMaxWindow >> 20, " MiB; is a quote not closed?");
  }
  // Doubling keeps the rescans of a long row linear.
  ABSL_ASSIGN_OR_RETURN(ended_, ReadChunk(file_.get(), std::max(kChunkSize, buffer_.size()),
                                          decoder_ ? undecoded_ : buffer_));
  if (decoder_) {
    ABSL_RETURN_IF_ERROR(Decode(ended_));
  }
  constexpr std::string_view kMark = "\uFEFF";
  if (at_start_ && buffer_.starts_with(kMark)) start_ = kMark.size();
  at_start_ &= buffer_.size() < kMark.size() && kMark.starts_with(buffer_);
  return absl::OkStatus();
}

absl::Status TextInput::Decode(bool last) {
  constexpr size_t kMostBytesForOne = 4;
  char* in = undecoded_.data();
  size_t in_left = undecoded_.size();
  size_t out_left = in_left * kMostBytesForOne;
  buffer_.resize(buffer_.size() + out_left);
  char* out = buffer_.data() + buffer_.size() - out_left;
  const bool failed =
      std::cmp_equal(iconv(decoder_.get(), &in, &in_left, &out, &out_left), SIZE_MAX);
  if (failed && (last || errno != EINVAL)) return kBadInput("the text is not valid ", encoding_);
  buffer_.resize(buffer_.size() - out_left);
  undecoded_.erase(0, undecoded_.size() - in_left);
  return absl::OkStatus();
}

absl::StatusOr<std::optional<std::string_view>> TextInput::NextLine() {
  size_t end = 0;
  while ((end = window().find(line_end_)) == std::string_view::npos) {
    const bool has_only_returns =
        !has_had_line_ && (ended_ || window().size() > kChunkSize) && window().contains('\r');
    if (has_only_returns) {
      line_end_ = '\r';
    } else if (ended_) {
      break;
    } else {
      ABSL_RETURN_IF_ERROR(Extend());
    }
  }
  has_had_line_ = true;
  if (window().empty()) return std::nullopt;
  const std::string_view line = window().substr(0, end);
  Consume(std::min(line.size() + 1, window().size()));
  return line;
}

absl::Status TextInput::AllowRewind() {
  if (SizeOfFile(file_.get())) return absl::OkStatus();
  decltype(file_) copy(std::tmpfile(), std::fclose);
  for (bool ended = false; copy && !ended;) {
    std::string chunk;
    ABSL_ASSIGN_OR_RETURN(ended, ReadChunk(file_.get(), kChunkSize, chunk));
    if (std::fwrite(chunk.data(), 1, chunk.size(), copy.get()) != chunk.size()) copy.reset();
  }
  if (!copy || std::fflush(copy.get()) != 0)
    return absl::ErrnoToStatus(errno, "cannot copy the input to a temporary file");
  file_ = std::move(copy);
  origin_ = 0;
  return Rewind();
}

absl::Status TextInput::Rewind() {
  if (lseek(fileno(file_.get()), origin_, SEEK_SET) < 0) {
    return absl::ErrnoToStatus(errno, "cannot read the input again");
  }
  if (decoder_) iconv(decoder_.get(), nullptr, nullptr, nullptr, nullptr);
  undecoded_.clear();
  buffer_.clear();
  start_ = 0;
  at_start_ = true;
  ended_ = false;
  return absl::OkStatus();
}

std::optional<double> TextInput::FractionRead() const {
  return SizeOfFile(file_.get()).transform([&](int64_t size) {
    return static_cast<double>(lseek(fileno(file_.get()), 0, SEEK_CUR)) /
           static_cast<double>(std::max<int64_t>(size, 1));
  });
}

}  // namespace inkwell::cli
