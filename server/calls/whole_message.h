#pragma once

#include <string>
#include <utility>

#include "server/calls/port.h"

namespace inkwell::server {

// A message that has arrived in one piece.
class WholeMessage final : public Incoming {
 public:
  explicit WholeMessage(std::string bytes) : bytes_(std::move(bytes)) {}

  size_t size() const override { return bytes_.size(); }
  std::string_view bytes() override { return bytes_; }

 private:
  const std::string bytes_;
};

}  // namespace inkwell::server
