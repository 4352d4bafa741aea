#pragma once

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace inkwell {

// The first frame of a caller on a framed socket. No part may hold a line break.
struct FramedHello {
  static constexpr size_t kMaxSize = 8 << 10;

  // Lines after the fourth are for later versions.
  static std::optional<FramedHello> Parse(std::string_view body) {
    const std::vector<std::string> lines = absl::StrSplit(body, '\n');
    uint64_t timeout_ms = 0;
    if (lines.size() < 4 || !absl::SimpleAtoi(lines[3], &timeout_ms)) return std::nullopt;
    return FramedHello{lines[0], lines[1], lines[2], timeout_ms};
  }

  std::string ToString() const {
    return absl::StrCat(path, "\n", program, "\n", authorization, "\n", timeout_ms);
  }

  std::string path;  // As in gRPC: "/inkwell.v1.PipelineService/Pipeline".
  std::string program;
  std::string authorization;
  uint64_t timeout_ms = 0;  // 0 for none.
};

}  // namespace inkwell
