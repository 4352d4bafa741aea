#pragma once

namespace inkwell::storage {

// Looks into NAME-shm for what other processes do; see https://sqlite.org/walformat.html. It takes
// no lock, so its answers are only hints.
class WalIndex {
 public:
  explicit WalIndex(int descriptor) : descriptor_(descriptor) {}

  // In the WAL, whoever has written them.
  int frames() const;

  // Whether another process reads an older commit than the last.
  bool AnotherProcessIsBehind() const;

 private:
  int IntegerAt(int offset) const;

  int descriptor_;
};

}  // namespace inkwell::storage
