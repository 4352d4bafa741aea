#pragma once

#include <memory>
#include <string_view>

#include "client/python/native/slot.h"

namespace inkwell::python {

// One call of a unary method, such as "Execute". messages.h gives the form of its messages.
class Rpc : public Slot {
 public:
  using Slot::Slot;

  // An `unlimited` call has no deadline.
  void Start(std::string_view name, nb::handle fields, bool unlimited);
  nb::object Finish();

 private:
  std::unique_ptr<google::protobuf::Message> response_;
};

}  // namespace inkwell::python
