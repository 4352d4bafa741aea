#pragma once

#include <memory>
#include <string_view>

#include "client/internal/session_link.h"
#include "client/python/native/batches.h"
#include "client/python/native/slot.h"

namespace inkwell::python {

// A SQL session, a request at a time. Each Start puts `prelude` before its SQL, unless it is empty.
class Session : public Slot {
 public:
  using Slot::Slot;
  ~Session();

  // `parameters` is a dict, or a sequence of positional values.
  void Start(std::string_view prelude, std::string_view sql, nb::handle parameters);
  // Takes the batch that `batches` has ready.
  void StartBatch(std::string_view prelude, std::string_view sql, Batches& batches);
  // Asks for the next page.
  void Resume();

  // A request that got no response gives one with only the error.
  std::shared_ptr<v1::SqlResponse> Finish();

  // Stops the call in flight and lets go of the results, at the cost of an open transaction.
  void Abandon();
  // The same for results whose next page nobody has asked for, which costs nothing.
  void DropResults();

  // Leaves the transaction without waiting for the daemon, which rolls it back.
  void LeaveTransaction() { link().LeaveTransaction(); }

  const v1::SqlState& state() { return link().state(); }

 private:
  client_internal::SessionLink& link();
  void Send(std::string_view prelude, v1::Statement statement);

  std::unique_ptr<client_internal::SessionLink> link_;
  int generation_ = -1;
  uint64_t turn_ = 0;
  v1::SqlRequest request_;
};

}  // namespace inkwell::python
