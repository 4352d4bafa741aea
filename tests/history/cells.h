// The model of history.h as SQL, and statements that fail.
#pragma once

#include <absl/strings/str_cat.h>

#include <array>
#include <string>
#include <string_view>

#include "tests/history/history.h"
#include "tests/support/fixture.h"

namespace inkwell::test {

// Only failing statements touch `parent` and `child`.
inline std::string CellSchema() {
  return absl::StrCat(R"(
      CREATE TABLE log(version INTEGER PRIMARY KEY, operation INTEGER);
      CREATE TABLE cell(id INTEGER PRIMARY KEY, value INTEGER CHECK (value >= 0));
      CREATE TABLE parent(id INTEGER PRIMARY KEY);
      CREATE TABLE child(parent REFERENCES parent DEFERRABLE INITIALLY DEFERRED);
      INSERT INTO parent VALUES (0);)",
                      Counting("INSERT INTO cell SELECT x - 1, 0 FROM n", kCells));
}

// Both return the version that the transaction started from.
inline constexpr char kReadVersion[] = "SELECT coalesce(max(version), 0) FROM log";
inline constexpr char kAppendToLog[] =
    "INSERT INTO log(operation) VALUES (?1) RETURNING version - 1";

inline v1::Statement ToStatement(const Step& step) {
  static const std::string kUpdate =
      absl::StrCat("UPDATE cell SET value = (value * ", kMultiplier,
                   " + (SELECT value FROM cell WHERE id = ?2) + ?3) % ", kModulus,
                   " WHERE id = ?1 RETURNING value");
  if (step.addend == 0) return Sql("SELECT value FROM cell WHERE id = ?1", step.cell);
  return Sql(kUpdate, step.cell, step.source, step.addend);
}

struct Fault {
  v1::Statement statement;
  std::string_view reason;
  bool recoverable;  // An interactive transaction can undo it alone, and go on.
};

inline const std::array<Fault, 5>& Faults() {
  static const std::array<Fault, 5> kFaults = {{
      {Sql("UPDATE cell SET value = 3 - id"), "CONSTRAINT_VIOLATION", true},
      {Sql("UPDATE OR FAIL cell SET value = 3 - id"), "CONSTRAINT_VIOLATION", true},
      {Sql("UPDATE cell SET value = value + 1", ExpectRows(1)), "EXPECTATION_FAILED", true},
      {Sql("INSERT OR ROLLBACK INTO parent VALUES (1), (0)"), "UNIQUE_VIOLATION", false},
      {Sql("INSERT INTO child VALUES (1)"), "CONSTRAINT_VIOLATION", false},
  }};
  return kFaults;
}

// Only an interrupt ends it, and SQLite then rolls back its neighbours too.
inline v1::Statement EndlessWrite() {
  return Sql(Counting("INSERT INTO parent SELECT x FROM n WHERE x < 0"));
}

// Too slow for the quick reader, so its request starts again in the pool.
inline v1::Statement SlowRead() { return Sql(Counting("SELECT max(x) FROM n", 4000)); }

}  // namespace inkwell::test
