#pragma once

#include <memory>

#include "client/internal/dispatcher.h"

namespace inkwell::python {

// For what a forked child has inherited: its threads and locks are the parent's.
template <typename T>
void Leak(std::unique_ptr<T>& inherited) {
  [[maybe_unused]] const T* const forgotten = inherited.release();
}

// The streams to one daemon, which Python's connections share. The child of a fork gets its own.
class Channel {
 public:
  struct Parts {
    explicit Parts(const ClientOptions& options)
        : connection(std::make_shared<client_internal::Connection>(options)),
          dispatcher(connection) {}

    std::shared_ptr<client_internal::Connection> connection;
    client_internal::Dispatcher dispatcher;
  };

  // Changes with each fork, in the child.
  static int Generation();

  explicit Channel(ClientOptions options) : options_(std::move(options)) {}
  ~Channel();

  // Those of this process.
  Parts& parts();

  // Fails every call, also later ones.
  void Close();

 private:
  const ClientOptions options_;
  std::unique_ptr<Parts> parts_;
  int generation_ = -1;
  bool closed_ = false;
};

}  // namespace inkwell::python
