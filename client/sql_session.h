#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <vector>

#include "base/packed_reader.h"
#include "client/options.h"
#include "client/row_stream.h"
#include "inkwell/v1/sql.pb.h"

namespace inkwell {

namespace client_internal {
class Dispatcher;
class SessionLink;
}  // namespace client_internal

// The results of some statements of a SqlSession, a page at a time. It ends when the session is
// next used, and statements that had not begun by then never run.
//
//   SqlResults results = session.Query(Sql("SELECT * FROM a; SELECT * FROM b"));
//   while (results.NextResult()) {
//     while (const v1::Row* row = results.NextRow()) Use(*row);
//   }
//   return results.status();
class [[nodiscard]] SqlResults {
 public:
  SqlResults(SqlResults&&) noexcept = default;
  ~SqlResults();

  // Moves to the result of the next statement that has one. False at the end or on a failure.
  bool NextResult();

  // The next row of that result, valid until the next call. Null at its end or on a failure.
  const v1::Row* NextRow();

  // Its next rows as columns, as RowStream::NextPage gives them.
  const PackedReader* NextPage();

  // The current result, without its rows. Its counts are there once NextRow has given null.
  const v1::StatementResult& result() const { return result_; }

  // Why the results ended. OK until they have.
  const absl::Status& status() const { return status_; }

 private:
  friend class SqlSession;

  SqlResults(std::shared_ptr<client_internal::SessionLink> link, v1::SqlRequest request,
             CallOptions options);

  bool SeekRows();
  bool Fetch();
  bool MoveToResult(int index);
  bool on_partial_result() const;

  std::shared_ptr<client_internal::SessionLink> link_;
  uint64_t turn_;
  v1::SqlRequest request_;
  CallOptions options_;
  v1::SqlResponse page_;
  int current_ = -1;  // In the page.
  int next_row_ = 0;
  PackedReader packed_;  // Of the current result.
  v1::Row unpacked_;
  v1::StatementResult result_;
  absl::Status status_;
};

// What a connection is to SQLite. Text may hold several statements; BEGIN, COMMIT and savepoints
// are SQL; and outside a transaction each statement commits by itself. A session is cheap, and
// holds nothing in the daemon outside a transaction. Destroying it rolls back. It must not outlive
// its Client, and is not thread-safe.
class SqlSession {
 public:
  SqlSession(SqlSession&&) = default;
  SqlSession& operator=(SqlSession&&) = default;

  // Runs the statements up to the first that fails, and gives a result for each that does not only
  // control the transaction or the session. The timeout of `options` is for each page.
  absl::StatusOr<std::vector<v1::StatementResult>> Execute(v1::Statement statement,
                                                           CallOptions options = {});
  absl::StatusOr<std::vector<v1::StatementResult>> Execute(std::vector<v1::Statement> statements,
                                                           CallOptions options = {});

  // The same in constant memory. It waits for the first page.
  SqlResults Query(v1::Statement statement, CallOptions options = {});
  SqlResults Query(std::vector<v1::Statement> statements, CallOptions options = {});

  // Stops what the session is running, and rolls back the transaction that this is in. This alone
  // may be called from any thread.
  void Cancel();

  // Its `transaction`, `last_insert_rowid` and `changes`, as of the last response.
  const v1::SqlState& state() const;

  // Also in one that has failed, and waits for its ROLLBACK.
  bool in_transaction() const {
    return state().transaction() != v1::SqlState::TRANSACTION_UNSPECIFIED;
  }

 private:
  friend class Client;

  SqlSession(client_internal::Dispatcher& dispatcher, const SqlSessionOptions& options);
  SqlResults Start(std::vector<v1::Statement> statements, CallOptions options);

  std::shared_ptr<client_internal::SessionLink> link_;
};

}  // namespace inkwell
