#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string_view>
#include <vector>

namespace inkwell::cli {

// One value as a file spells it.
struct Field {
  enum class Form {
    kBare,    // Of CSV: it may be anything.
    kQuoted,  // Of CSV, where a program may have quoted every field.
    kString,  // Known to be text, although of a number or a date if the column says so.
    kNumber,  // Of JSON.
    kBoolean,
    kBlob,  // `text` has the bytes.
    kNull,
  };

  std::string_view text;
  Form form = Form::kBare;
};

// Its views last until the reader is asked for the next.
struct Record {
  std::vector<Field> fields;
  std::vector<std::string_view> names;  // One for each field, if it has its own.
  int64_t line = 0;                     // Where it starts, from 1.
};

class RecordReader {
 public:
  virtual ~RecordReader() = default;

  // False at the end. After a failure, `record` has the line.
  virtual absl::StatusOr<bool> Next(Record& record) = 0;
};

}  // namespace inkwell::cli
