// A million rows of two integers and a short text, in and out.
#include "tests/bench/inkwell_load.h"
#include "tests/bench/workload.h"

namespace inkwell::bench {
namespace {

constexpr int64_t kBulkRows = 1'000'000;
constexpr char kReadingColumns[] = "amount BIGINT NOT NULL, label TEXT NOT NULL";
constexpr std::string_view kLabel = "twenty-byte-label-00";
constexpr int64_t kAmountPerId = 7;

// What every value of the table adds up to, counting a text as its length.
int64_t Checksum(int64_t rows) {
  return (1 + kAmountPerId) * (rows * (rows - 1) / 2) + rows * std::ssize(kLabel);
}

// Binary COPY: a signature, flags and an empty extension; then rows; then a field count of -1.
constexpr std::string_view kCopyHeader("PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0", 19);
constexpr int16_t kCopyEnd = -1;

class BulkInsertWorkload final : public Workload {
 public:
  explicit BulkInsertWorkload(int64_t rows) : rows_(rows) {}

  absl::StatusOr<Sample> RunInkwell(InkwellDatabase& inkwell, Seconds) override {
    constexpr int kInFlight = 8;  // The most connections that PostgreSQL is tried with.
    const InkwellOperation batch{.bind = [](int64_t number, v1::ExecuteRequest& request) {
      PackedBatch rows;
      for (int64_t id = number * kBatchRows; id < (number + 1) * kBatchRows; ++id) {
        rows.Add(id, kAmountPerId * id, kLabel);
      }
      request = Request(Sql(kInsert, std::move(rows)));
    }};
    return IntoNewTable(inkwell,
                        [&] { return RunLoad(inkwell.client(), kInFlight, AllBatches(), batch); });
  }

  std::vector<Form> PostgresForms(PostgresDatabase& postgres) override {
    std::vector<Form> forms;
    for (const int count : {1, 2, 4, 8}) {
      forms.emplace_back(absl::StrCat("binary COPY on ", count, " connections"), [this, &postgres,
                                                                                  count](Seconds) {
        return IntoNewTable(postgres, [&] { return CopyAll(postgres.server(), count); });
      });
    }
    return forms;
  }

  absl::StatusOr<Sample> RunSqlite(SqliteDatabase& sqlite, Seconds) override {
    const auto batch = [&](int64_t number) -> absl::Status {
      for (int64_t id = number * kBatchRows; id < (number + 1) * kBatchRows; ++id) {
        ABSL_RETURN_IF_ERROR(sqlite.Execute(kInsert, {id, kAmountPerId * id, kLabel}));
      }
      return absl::OkStatus();
    };
    return IntoNewTable(sqlite, [&] { return sqlite.RunInGroups(1, AllBatches(), batch); });
  }

 private:
  static constexpr char kInsert[] = "INSERT INTO reading VALUES (?1, ?2, ?3)";
  static constexpr int kBatchRows = 10'000;

  Extent AllBatches() const { return {.operations = rows_ / kBatchRows}; }

  absl::StatusOr<Sample> IntoNewTable(Database& database,
                                      const std::function<absl::StatusOr<Sample>()>& run) const {
    ABSL_RETURN_IF_ERROR(database.CreateTable("reading", kReadingColumns));
    ABSL_ASSIGN_OR_RETURN(const Sample sample, InRows(run(), kBatchRows));
    ABSL_RETURN_IF_ERROR(database.ExpectIds("reading", rows_));
    ABSL_RETURN_IF_ERROR(
        database.Expect("SELECT sum(id + amount + length(label)) FROM reading", Checksum(rows_)));
    ABSL_RETURN_IF_ERROR(database.Run("DROP TABLE reading"));
    ABSL_RETURN_IF_ERROR(database.Settle());
    return sample;
  }

  absl::StatusOr<Sample> CopyAll(const PostgresServer& server, int count) const {
    std::vector<PgConnection> connections(count);
    for (PgConnection& connection : connections) {
      ABSL_ASSIGN_OR_RETURN(connection, PgConnection::Open(server));
    }
    return RunOnThreads(count, AllBatches(), [&](int thread, Schedule& schedule, auto& latencies) {
      return Drain(schedule, latencies, std::bind_front(CopyBatch, std::ref(connections[thread])));
    });
  }

  static absl::Status CopyBatch(PgConnection& connection, int64_t number) {
    std::string data(kCopyHeader);
    data.reserve(kBatchRows * 64);
    const auto add_field = [&](std::string_view bytes) {
      data.append(BigEndian<int32_t>(bytes.size()).bytes()).append(bytes);
    };
    for (int64_t id = number * kBatchRows; id < (number + 1) * kBatchRows; ++id) {
      data.append(BigEndian<int16_t>(3).bytes());
      add_field(Bigint(id).bytes());
      add_field(Bigint(kAmountPerId * id).bytes());
      add_field(kLabel);
    }
    data.append(BigEndian(kCopyEnd).bytes());
    ABSL_RETURN_IF_ERROR(connection.Run("COPY reading FROM STDIN (FORMAT binary)"));
    if (PQputCopyData(connection.get(), data.data(), data.size()) != 1 ||
        PQputCopyEnd(connection.get(), nullptr) != 1) {
      return connection.LastError();
    }
    return connection.FinishCopy();
  }

  const int64_t rows_;
};

// Whole scans, one after another. Each decodes every value into the checksum.
class ScanWorkload final : public Workload {
 public:
  explicit ScanWorkload(int64_t rows) : rows_(rows) {}

  absl::Status Load(Database& database) override {
    ABSL_RETURN_IF_ERROR(database.CreateTable("reading", kReadingColumns));
    return database.Fill("reading", rows_, absl::StrCat(kAmountPerId, " * n, '", kLabel, "'"));
  }

  absl::StatusOr<Sample> RunInkwell(InkwellDatabase& inkwell, Seconds time) override {
    return Repeat(time, [&]() -> absl::StatusOr<int64_t> {
      int64_t sum = 0;
      RowStream rows = inkwell.client().Query(Sql(kSelect));
      for (const v1::Row& row : rows) {
        sum += row.values(0).integer() + row.values(1).integer() + std::ssize(row.values(2).text());
      }
      ABSL_RETURN_IF_ERROR(rows.status());
      return sum;
    });
  }

  std::vector<Form> PostgresForms(PostgresDatabase& postgres) override {
    const auto form = [this, &postgres](const char* name, auto scan) {
      return Form{name, [this, &postgres, scan](Seconds time) -> absl::StatusOr<Sample> {
                    ABSL_ASSIGN_OR_RETURN(auto connection, PgConnection::Open(postgres.server()));
                    ABSL_RETURN_IF_ERROR(connection.Prepare(kSelect, kSelect));
                    return Repeat(time, [&] { return scan(connection); });
                  }};
    };
    return {form("binary rows in chunks", ScanInChunks), form("binary COPY", ScanByCopy)};
  }

  absl::StatusOr<Sample> RunSqlite(SqliteDatabase& sqlite, Seconds time) override {
    return Repeat(time, [&]() -> absl::StatusOr<int64_t> {
      int64_t sum = 0;
      ABSL_RETURN_IF_ERROR(sqlite.Execute(kSelect, {}, [&](SqliteRow row) {
        sum += row.integer(0) + row.integer(1) + std::ssize(row.text(2));
      }));
      return sum;
    });
  }

 private:
  static constexpr char kSelect[] = "SELECT id, amount, label FROM reading";

  absl::StatusOr<Sample> Repeat(Seconds time,
                                const std::function<absl::StatusOr<int64_t>()>& scan) const {
    const auto checked_scan = [&](int64_t) -> absl::Status {
      ABSL_ASSIGN_OR_RETURN(const int64_t sum, scan());
      return ExpectEqual("the checksum of a scan", sum, Checksum(rows_));
    };
    return InRows(RunInTurn({time}, checked_scan), rows_);
  }

  static absl::StatusOr<int64_t> ScanInChunks(PgConnection& connection) {
    ABSL_RETURN_IF_ERROR(connection.Send(kSelect));
    if (PQsetChunkedRowsMode(connection.get(), 1000) == 0) return connection.LastError();
    int64_t sum = 0;
    while (PGresult* chunk = PQgetResult(connection.get())) {
      ABSL_ASSIGN_OR_RETURN(const PgResult owned, connection.Adopt(chunk));
      for (int row = 0, rows = PQntuples(chunk); row < rows; ++row) {
        sum += Bigint::Read(PQgetvalue(chunk, row, 0)) + Bigint::Read(PQgetvalue(chunk, row, 1)) +
               PQgetlength(chunk, row, 2);
      }
    }
    return sum;
  }

  static absl::StatusOr<int64_t> ScanByCopy(PgConnection& connection) {
    // Where the values are in a row: a field count, then a length before each field.
    constexpr int kId = 2 + 4, kAmount = kId + 8 + 4, kLabelLength = kAmount + 8;
    ABSL_RETURN_IF_ERROR(connection.Run("COPY reading TO STDOUT (FORMAT binary)"));
    int64_t sum = 0;
    char* message = nullptr;
    for (size_t skip = kCopyHeader.size(); PQgetCopyData(connection.get(), &message, 0) > 0;
         skip = 0) {
      const char* row = message + skip;
      if (BigEndian<int16_t>::Read(row) != kCopyEnd) {
        sum += Bigint::Read(row + kId) + Bigint::Read(row + kAmount) +
               BigEndian<int32_t>::Read(row + kLabelLength);
      }
      PQfreemem(message);
    }
    ABSL_RETURN_IF_ERROR(connection.FinishCopy());
    return sum;
  }

  const int64_t rows_;
};

}  // namespace

std::unique_ptr<Workload> BulkInsert(int scale) {
  return std::make_unique<BulkInsertWorkload>(kBulkRows * scale);
}
std::unique_ptr<Workload> Scan(int scale) {
  return std::make_unique<ScanWorkload>(kBulkRows * scale);
}

}  // namespace inkwell::bench
