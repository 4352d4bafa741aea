#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <iterator>
#include <memory>

#include "base/packed_reader.h"
#include "client/stream.h"
#include "inkwell/v1/database.pb.h"

namespace inkwell {

using Columns = google::protobuf::RepeatedPtrField<v1::Column>;

// The rows of one read, a message at a time. Destroying it cancels the read. Not thread-safe.
// A failure ends the rows as the last one does, so it is logged if status() never gave it out.
//
//   RowStream rows = client.Query(Sql("SELECT * FROM prices"));
//   for (const v1::Row& row : rows) Use(row);
//   return rows.status();
class RowStream {
 public:
  class Iterator {
   public:
    using value_type = v1::Row;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(RowStream& rows) : rows_(&rows), row_(rows.Next()) {}
    const v1::Row& operator*() const { return *row_; }
    const v1::Row* operator->() const { return row_; }
    Iterator& operator++() { return *this = Iterator(*rows_); }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t) const { return row_ == nullptr; }

   private:
    RowStream* rows_;
    const v1::Row* row_;
  };

  // `messages` are serialised v1::QueryResponses.
  explicit RowStream(std::unique_ptr<Stream<std::string_view>> messages);

  // The next row, valid until the next call. Null at the end or on a failure: check status().
  const v1::Row* Next();

  // All rows of the next message as columns, valid until the next call of this or of Next. Null,
  // with no row taken, unless such a page begins here: Next then gives a row, or tells the end.
  const PackedReader* NextPage();

  // Waits for the first message. Empty if the read failed before that.
  const Columns& columns();

  // Why the rows ended. OK until they have.
  const absl::Status& status() const;

  // Ends the read with CANCELLED. This alone may be called from any thread.
  void Cancel() { messages_->Cancel(); }

  Iterator begin() { return Iterator(*this); }
  std::default_sentinel_t end() const { return {}; }

 private:
  struct Ending {
    ~Ending();

    absl::Status failure;
    bool checked = false;
  };

  bool SeekRows();
  bool ReadMessage();
  bool Unpack(std::string_view bytes);
  bool Malformed();

  std::unique_ptr<Stream<std::string_view>> messages_;
  std::string_view unread_;  // The rest of the current message.
  std::unique_ptr<v1::PackedRows> packed_ = std::make_unique<v1::PackedRows>();  // Or its rows.
  PackedReader packed_reader_;
  int next_packed_ = 0;
  v1::Row row_;
  Columns columns_;
  std::unique_ptr<Ending> ending_ = std::make_unique<Ending>();  // It moves with the stream.
  bool started_ = false;
};

}  // namespace inkwell
