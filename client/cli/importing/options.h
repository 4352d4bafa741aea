#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace inkwell::cli {

// The arguments of `inkwell import`; docs/guides/import-export.md describes them.
struct ImportOptions {
  std::string table;
  std::string path = "-";
  std::string from;  // "csv", "tsv" or "json". Empty: by the file's name or start.
  std::string encoding;
  std::string delimiter;
  int skip_lines = 0;
  bool no_header = false;
  bool verbatim = false;
  std::string totals;  // "skip", "keep", or empty for a refusal.
  std::vector<std::string> ignored;

  std::vector<std::string> types;  // Each is COLUMN=TYPE.
  std::vector<std::string> nulls;
  std::string decimal_mark;
  std::string date_order;
  std::string time_zone;

  bool create = false;
  std::string on_conflict = "fail";
  int64_t commit_every = 0;
};

}  // namespace inkwell::cli
