// The structures of Apache Arrow's C data and stream interfaces, whose layout is fixed for good.
#pragma once

#include <cstdint>

namespace inkwell::python::arrow {

inline constexpr char kStreamCapsule[] = "arrow_array_stream";
inline constexpr int64_t kNullable = 2;

struct Schema {
  const char* format;
  const char* name;
  const char* metadata;
  int64_t flags;
  int64_t child_count;
  Schema** children;
  Schema* dictionary;
  void (*release)(Schema*);
  void* owner;
};

struct Array {
  int64_t length;
  int64_t null_count;  // -1 if it is not known.
  int64_t offset;
  int64_t buffer_count;
  int64_t child_count;
  const void** buffers;
  Array** children;
  Array* dictionary;
  void (*release)(Array*);
  void* owner;
};

struct Stream {
  int (*get_schema)(Stream*, Schema*);
  int (*get_next)(Stream*, Array*);  // At the end it gives an array that is released.
  const char* (*get_last_error)(Stream*);
  void (*release)(Stream*);
  void* owner;
};

// Releases the structure, unless someone has moved it away.
template <typename Structure>
struct Owned : Structure {
  Owned() : Structure{} {}
  Owned(const Owned&) = delete;
  ~Owned() { Reset(); }

  void Reset() {
    if (this->release != nullptr) this->release(this);
  }
};

}  // namespace inkwell::python::arrow
