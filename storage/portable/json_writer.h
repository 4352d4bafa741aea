#pragma once

#include <absl/status/status.h>
#include <absl/status/status_macros.h>

#include <string>
#include <string_view>

#include "storage/dotnet/json_string.h"

namespace inkwell::storage {

enum class Serialisation { kStored, kCanonical };

// Appends compact JSON to a string, in one of the two serialisations.
class JsonWriter {
 public:
  JsonWriter(Serialisation serialisation, std::string& out)
      : serialisation_(serialisation), out_(out) {}

  bool IsCanonical() const { return serialisation_ == Serialisation::kCanonical; }

  template <typename... Parts>
  void Raw(const Parts&... parts) {
    (out_.append(parts), ...);
  }

  void String(std::string_view text) {
    (IsCanonical() ? AppendRelaxedJsonString : AppendDefaultJsonString)(text, out_);
  }

  void Key(std::string_view key) {
    String(key);
    out_ += ':';
  }

  // Calls `write` for each of `items`, with commas between and the two `brackets` around.
  template <typename Items, typename Write>
  absl::Status List(std::string_view brackets, const Items& items, const Write& write) {
    out_ += brackets[0];
    const size_t start = out_.size();
    for (const auto& item : items) {
      if (out_.size() != start) out_ += ',';
      ABSL_RETURN_IF_ERROR(write(item));
    }
    out_ += brackets[1];
    return absl::OkStatus();
  }

 private:
  Serialisation serialisation_;
  std::string& out_;
};

}  // namespace inkwell::storage
