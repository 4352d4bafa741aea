// The TPC-B-like transaction of pgbench at scale 10: three updates, a read and an insert.
#include <array>

#include "tests/bench/inkwell_load.h"
#include "tests/bench/workload.h"

namespace inkwell::bench {
namespace {

constexpr int64_t kBranches = 10;
constexpr int64_t kTellersPerBranch = 10;
constexpr int64_t kAccountsPerBranch = 100'000;

struct Transfer {
  Transfer(int64_t number, int64_t branches)
      : account(Scatter(4 * number, kAccountsPerBranch * branches)),
        teller(Scatter(4 * number + 1, kTellersPerBranch * branches)),
        branch(Scatter(4 * number + 2, branches)),
        delta(Scatter(4 * number + 3, 10'001) - 5'000) {}
  int64_t account, teller, branch, delta;
};

// Both servers take $N, which SQLite numbers in order of first use.
constexpr std::array kTransferSteps = {
    "UPDATE account SET balance = balance + $1 WHERE id = $2",
    "SELECT balance FROM account WHERE id = $1",
    "UPDATE teller SET balance = balance + $1 WHERE id = $2",
    "UPDATE branch SET balance = balance + $1 WHERE id = $2",
    "INSERT INTO history VALUES ($1, $2, $3, $4, CURRENT_TIMESTAMP)",
};

constexpr char kTransferFunction[] = R"(
  CREATE OR REPLACE FUNCTION transfer(a BIGINT, t BIGINT, b BIGINT, d BIGINT) RETURNS BIGINT
  LANGUAGE plpgsql AS $$
  DECLARE result BIGINT;
  BEGIN
    UPDATE account SET balance = balance + d WHERE id = a;
    SELECT balance INTO result FROM account WHERE id = a;
    UPDATE teller SET balance = balance + d WHERE id = t;
    UPDATE branch SET balance = balance + d WHERE id = b;
    INSERT INTO history VALUES (a, t, b, d, CURRENT_TIMESTAMP);
    RETURN result;
  END $$)";

v1::ExecuteRequest TransferRequest() {
  return Request(Sql(kTransferSteps[0], 0, 0), Sql(kTransferSteps[1], 0),
                 Sql(kTransferSteps[2], 0, 0), Sql(kTransferSteps[3], 0, 0),
                 Sql(kTransferSteps[4], 0, 0, 0, 0));
}

void BindTransfer(int64_t branches, int64_t number, v1::ExecuteRequest& request) {
  const auto [account, teller, branch, delta] = Transfer(number, branches);
  SetIntegers(*request.mutable_statements(0), {delta, account});
  SetIntegers(*request.mutable_statements(1), {account});
  SetIntegers(*request.mutable_statements(2), {delta, teller});
  SetIntegers(*request.mutable_statements(3), {delta, branch});
  SetIntegers(*request.mutable_statements(4), {account, teller, branch, delta});
}

// The tables, and the check that they balance after a run.
class BankWorkload : public Workload {
 public:
  BankWorkload(int scale, int in_flight) : branches_(kBranches * scale), in_flight_(in_flight) {}

  absl::Status Load(Database& database) override {
    const std::string values = absl::StrCat("0, '", std::string(84, ' '), "'");
    for (const auto& [table, rows] : kTables) {
      ABSL_RETURN_IF_ERROR(database.CreateTable(table, "balance BIGINT NOT NULL, filler TEXT"));
      ABSL_RETURN_IF_ERROR(database.Fill(table, rows * branches_, values));
    }
    return database.Run(
        "CREATE TABLE history(account BIGINT, teller BIGINT, branch BIGINT, delta BIGINT, "
        "at TIMESTAMP)");
  }

  absl::StatusOr<Sample> RunSqlite(SqliteDatabase& sqlite, Seconds time) override {
    const auto transfer = [&](int64_t number) -> absl::Status {
      const auto [account, teller, branch, delta] = Transfer(number, branches_);
      ABSL_RETURN_IF_ERROR(sqlite.Execute(kTransferSteps[0], {delta, account}));
      ABSL_RETURN_IF_ERROR(sqlite.Execute(kTransferSteps[1], {account}));
      ABSL_RETURN_IF_ERROR(sqlite.Execute(kTransferSteps[2], {delta, teller}));
      ABSL_RETURN_IF_ERROR(sqlite.Execute(kTransferSteps[3], {delta, branch}));
      return sqlite.Execute(kTransferSteps[4], {account, teller, branch, delta});
    };
    return Audited(sqlite, [&] { return sqlite.RunInGroups(in_flight_, {time}, transfer); });
  }

 protected:
  absl::StatusOr<Sample> Audited(Database& database,
                                 const std::function<absl::StatusOr<Sample>()>& run) const {
    ABSL_ASSIGN_OR_RETURN(int64_t total, database.ReadInteger("SELECT sum(balance) FROM branch"));
    ABSL_ASSIGN_OR_RETURN(const Sample sample, run());
    for (int64_t number = 0; number < sample.operations; ++number)
      total += Transfer(number, branches_).delta;
    for (const auto& [table, rows] : kTables) {
      ABSL_RETURN_IF_ERROR(
          database.Expect(absl::StrCat("SELECT sum(balance) FROM ", table), total));
    }
    ABSL_RETURN_IF_ERROR(database.Expect("SELECT count(*) FROM history", sample.operations));
    ABSL_RETURN_IF_ERROR(database.Run("DELETE FROM history"));
    return sample;
  }

  // As pgbench does before a run. A checkpoint here would cost the run a full-page write a page.
  static absl::Status Vacuum(PostgresDatabase& postgres) {
    return postgres.Run("VACUUM branch, teller, history");
  }

  const int64_t branches_;

 private:
  // With their rows for each branch.
  static constexpr std::pair<std::string_view, int64_t> kTables[] = {
      {"branch", 1}, {"teller", kTellersPerBranch}, {"account", kAccountsPerBranch}};

  const int in_flight_;
};

// One request to a transfer: a list of statements for Inkwell, a stored function for PostgreSQL.
class TransferWorkload final : public BankWorkload {
 public:
  TransferWorkload(const Calls& calls, int scale)
      : BankWorkload(scale, calls.in_flight), calls_(calls) {}

  absl::StatusOr<Sample> RunInkwell(InkwellDatabase& inkwell, Seconds time) override {
    return Audited(inkwell, [&] {
      return RunLoad(
          calls_.client(inkwell), calls_.in_flight, {time},
          {.request = TransferRequest(), .bind = std::bind_front(BindTransfer, branches_)});
    });
  }

  std::vector<Form> PostgresForms(PostgresDatabase& postgres) override {
    return FormsOf(calls_.splits(/*pipelined=*/true),
                   std::bind_front(&TransferWorkload::RunPostgres, this, std::ref(postgres)));
  }

 private:
  absl::StatusOr<Sample> RunPostgres(PostgresDatabase& postgres, Split split, Seconds time) {
    ABSL_RETURN_IF_ERROR(postgres.Run(kTransferFunction));
    ABSL_RETURN_IF_ERROR(Vacuum(postgres));
    const PgOperation call{
        .sql = "SELECT transfer($1, $2, $3, $4)", .send = [this](int64_t number, PgConnection& to) {
          const auto [account, teller, branch, delta] = Transfer(number, branches_);
          return to.Send(PgOperation::kName, {Bigint(account).bytes(), Bigint(teller).bytes(),
                                              Bigint(branch).bytes(), Bigint(delta).bytes()});
        }};
    return Audited(postgres, [&] { return RunLoad(postgres.server(), split, {time}, call); });
  }

  const Calls calls_;
};

// A round trip to a statement. On both servers, begin rides with the first and commit with the
// last.
class InteractiveTransferWorkload final : public BankWorkload {
 public:
  InteractiveTransferWorkload(int callers, int scale)
      : BankWorkload(scale, callers), callers_(callers) {}

  absl::StatusOr<Sample> RunInkwell(InkwellDatabase& inkwell, Seconds time) override {
    const auto transfer = [&](SqlSession& session, int64_t number) -> absl::Status {
      const auto [account, teller, branch, delta] = Transfer(number, branches_);
      const auto& steps = kTransferSteps;
      ABSL_RETURN_IF_ERROR(session.Execute({Sql("BEGIN"), Sql(steps[0], delta, account)}).status());
      ABSL_RETURN_IF_ERROR(session.Execute(Sql(steps[1], account)).status());
      ABSL_RETURN_IF_ERROR(session.Execute(Sql(steps[2], delta, teller)).status());
      ABSL_RETURN_IF_ERROR(session.Execute(Sql(steps[3], delta, branch)).status());
      return session.Execute({Sql(steps[4], account, teller, branch, delta), Sql("COMMIT")})
          .status();
    };
    return Audited(inkwell,
                   [&] { return RunSessions(inkwell.client(), callers_, {time}, transfer); });
  }

  std::vector<Form> PostgresForms(PostgresDatabase& postgres) override {
    return {{absl::StrCat(callers_, " connections, prepared"),
             std::bind_front(&InteractiveTransferWorkload::RunPostgres, this, std::ref(postgres))}};
  }

 private:
  absl::StatusOr<Sample> RunPostgres(PostgresDatabase& postgres, Seconds time) {
    ABSL_RETURN_IF_ERROR(Vacuum(postgres));
    return Audited(postgres, [&] {
      return RunTransactions(postgres.server(), callers_, {time}, kTransferSteps,
                             std::bind_front(&InteractiveTransferWorkload::RunTransfer, this));
    });
  }

  absl::Status RunTransfer(PgConnection& connection, int64_t number) {
    const Transfer transfer(number, branches_);
    const Bigint account(transfer.account), teller(transfer.teller), branch(transfer.branch),
        delta(transfer.delta);
    ABSL_RETURN_IF_ERROR(connection.Send("BEGIN"));
    ABSL_RETURN_IF_ERROR(connection.Send(kTransferSteps[0], {delta.bytes(), account.bytes()}));
    ABSL_RETURN_IF_ERROR(connection.Sync());
    ABSL_RETURN_IF_ERROR(connection.Send(kTransferSteps[1], {account.bytes()}));
    ABSL_RETURN_IF_ERROR(connection.Sync());
    ABSL_RETURN_IF_ERROR(connection.Send(kTransferSteps[2], {delta.bytes(), teller.bytes()}));
    ABSL_RETURN_IF_ERROR(connection.Sync());
    ABSL_RETURN_IF_ERROR(connection.Send(kTransferSteps[3], {delta.bytes(), branch.bytes()}));
    ABSL_RETURN_IF_ERROR(connection.Sync());
    ABSL_RETURN_IF_ERROR(connection.Send(
        kTransferSteps[4], {account.bytes(), teller.bytes(), branch.bytes(), delta.bytes()}));
    ABSL_RETURN_IF_ERROR(connection.Send("COMMIT"));
    return connection.Sync();
  }

  const int callers_;
};

}  // namespace

std::unique_ptr<Workload> Transfers(const Calls& calls, int scale) {
  return std::make_unique<TransferWorkload>(calls, scale);
}

std::unique_ptr<Workload> InteractiveTransfers(int callers, int scale) {
  return std::make_unique<InteractiveTransferWorkload>(callers, scale);
}

}  // namespace inkwell::bench
