#include "tests/bench/database.h"

#include <absl/strings/substitute.h>

#include "tests/bench/sample.h"

namespace inkwell::bench {

absl::Status Database::Fill(std::string_view table, int64_t rows, std::string_view values) {
  constexpr int64_t kRowsAtOnce = 1'000'000;  // Keeps a transaction within the daemon's WAL bound.
  for (int64_t first = 0; first < rows; first += kRowsAtOnce) {
    ABSL_RETURN_IF_ERROR(
        Run(absl::Substitute("WITH RECURSIVE series(n) AS (SELECT $1 UNION ALL SELECT n + 1 FROM "
                             "series WHERE n + 1 < $2) "
                             "INSERT INTO $0 SELECT n, $3 FROM series",
                             table, first, std::min(rows, first + kRowsAtOnce), values)));
  }
  return absl::OkStatus();
}

absl::Status Database::Expect(const std::string& sql, int64_t expected) {
  ABSL_ASSIGN_OR_RETURN(const int64_t actual, ReadInteger(sql));
  return ExpectEqual(sql, actual, expected);
}

absl::Status Database::ExpectIds(std::string_view table, int64_t rows) {
  ABSL_RETURN_IF_ERROR(Expect(absl::StrCat("SELECT count(*) FROM ", table), rows));
  return Expect(absl::StrCat("SELECT sum(id) FROM ", table), rows * (rows - 1) / 2);
}

InkwellDatabase::InkwellDatabase(ClientOptions options)
    : options_(std::move(options)),
      client_(options_),
      unary_client_({.address = options_.address, .use_pipeline = false, .tls = options_.tls}) {}

absl::Status InkwellDatabase::Run(const std::string& sql) {
  return client_.Execute(Sql(sql), {.timeout = absl::Minutes(5)}).status();
}

absl::StatusOr<int64_t> InkwellDatabase::ReadInteger(const std::string& sql) {
  ABSL_ASSIGN_OR_RETURN(const auto result, client_.Execute(Sql(sql, ExpectRows(1))));
  return result.rows(0).values(0).integer();
}

absl::Status Database::CreateTable(std::string_view name, std::string_view columns) {
  return Run(absl::Substitute("CREATE TABLE $0(id INTEGER PRIMARY KEY, $1)", name, columns));
}

absl::Status PostgresDatabase::CreateTable(std::string_view name, std::string_view columns) {
  return Run(absl::Substitute("CREATE TABLE $0(id BIGINT PRIMARY KEY, $1)", name, columns));
}

absl::Status PostgresDatabase::Settle() {
  ABSL_RETURN_IF_ERROR(Run("VACUUM (FREEZE, ANALYZE)"));
  return Run("CHECKPOINT");
}

}  // namespace inkwell::bench
