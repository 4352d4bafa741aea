// What our SQL functions share.
#pragma once

#include <sqlite3.h>

#include <algorithm>
#include <string>
#include <string_view>

namespace inkwell::storage {

using Arguments = sqlite3_value**;

inline bool IsNull(sqlite3_value* value) { return sqlite3_value_type(value) == SQLITE_NULL; }

inline bool AnyIsNull(int count, Arguments arguments) {
  for (int i = 0; i < count; ++i) {
    if (IsNull(arguments[i])) return true;
  }
  return false;
}

// Its data is null for a NULL, and if SQLite has no memory to convert the value.
inline std::string_view TextOf(sqlite3_value* value) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
  return {text, static_cast<size_t>(sqlite3_value_bytes(value))};
}

// With its terminating NUL, which spares the next function that reads it a copy.
inline void AnswerText(sqlite3_context* context, const char* text) {
  sqlite3_result_text(context, text, -1, SQLITE_TRANSIENT);  // NOLINT: SQLite's own cast.
}

// The start of a value, for a message.
inline std::string Shown(sqlite3_value* value) {
  constexpr size_t kMostBytes = 48;
  if (sqlite3_value_type(value) == SQLITE_BLOB) return "a BLOB";
  const bool quoted = sqlite3_value_type(value) == SQLITE_TEXT;
  const std::string_view text = TextOf(value);
  std::string shown(text.substr(0, std::min(kMostBytes, text.find('\0'))));
  if (shown.size() < text.size()) shown += "...";
  return quoted ? "'" + shown + "'" : shown;
}

// Fails the statement with kInvalidValue. The message names the function, which is its user data.
inline void FailFunction(sqlite3_context* context, std::string_view cause) {
  std::string message = static_cast<const char*>(sqlite3_user_data(context));
  sqlite3_result_error(context, message.append("(): ").append(cause).c_str(), -1);
  sqlite3_result_error_code(context, SQLITE_MISMATCH);
}

[[gnu::noinline]] inline void RefuseValue(sqlite3_context* context, sqlite3_value* value,
                                          std::string_view cause) {
  FailFunction(context, ("cannot take " + Shown(value) + ": ").append(cause));
}

inline void RefuseArguments(sqlite3_context* context, int /*count*/, Arguments /*arguments*/) {
  FailFunction(context, "wrong number of arguments");
}

// The callbacks of an aggregate that can also run over a window.
struct WindowFunction {
  void (*add)(sqlite3_context*, int, Arguments);
  void (*remove)(sqlite3_context*, int, Arguments);
  void (*answer)(sqlite3_context*);
  void (*finish)(sqlite3_context*);
};

// `State` has `Change(context, count, arguments, times)`, where `times` is 1 or -1, and
// `Answer(context)`. It sees no row with a NULL. SQLite's memory for an aggregate is not aligned
// for 128-bit integers, so that holds a pointer. SQLite calls `finish` even after a failure.
template <typename State>
constexpr WindowFunction WindowFunctionOf() {
  static constexpr auto kSlot = [](sqlite3_context* context, int bytes_to_allocate) {
    return static_cast<State**>(sqlite3_aggregate_context(context, bytes_to_allocate));
  };
  static constexpr auto kChange = [](sqlite3_context* context, int count, Arguments arguments,
                                     int times) {
    if (AnyIsNull(count, arguments)) return;
    State** const slot = kSlot(context, sizeof(void*));
    if (slot == nullptr) return sqlite3_result_error_nomem(context);
    if (*slot == nullptr) *slot = new State;
    (*slot)->Change(context, count, arguments, times);
  };
  return {
      [](sqlite3_context* context, int count, Arguments all) { kChange(context, count, all, 1); },
      [](sqlite3_context* context, int count, Arguments all) { kChange(context, count, all, -1); },
      [](sqlite3_context* context) {
        if (State** const slot = kSlot(context, 0)) (*slot)->Answer(context);
      },
      [](sqlite3_context* context) {
        State** const slot = kSlot(context, 0);
        if (slot == nullptr) return;
        (*slot)->Answer(context);
        delete *slot;
      }};
}

}  // namespace inkwell::storage
