// A small market-data service. Stop it anywhere and start it again: it does only what is left.
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>
#include <sstream>

#include "client/client.h"

namespace inkwell::example {
namespace {

struct Trade {
  std::string_view symbol;
  std::string_view traded_at;
  std::string_view amount;
};
using Batch = std::vector<Trade>;

// Stands in for an exchange.
std::vector<Batch> Feed() {
  return {{{"INK", "2027-01-04T09:30:00.0000001-05:00", "10.50"},
           {"NIB", "2027-01-04T14:30:00Z", "0.000000000000000000012345"}},
          {{"INK", "2027-01-04T09:31:00-05:00", "10.7500"}}};
}

// Each file is one version, and holds one statement.
absl::Status Migrate(Client& client, const std::filesystem::path& directory) {
  std::error_code error;
  const std::set<std::filesystem::path> files(std::filesystem::directory_iterator(directory, error),
                                              {});
  if (error) return absl::NotFoundError(absl::StrCat(directory.string(), ": ", error.message()));
  v1::ApplyMigrationsRequest plan;
  plan.set_module("market");
  for (const std::filesystem::path& file : files) {
    if (file.extension() != ".sql") continue;
    std::ostringstream text;
    text << std::ifstream(file).rdbuf();
    v1::Migration& migration = *plan.add_migrations();
    migration.set_version(plan.migrations_size());
    migration.add_statements(absl::StripAsciiWhitespace(text.view()));
  }
  ABSL_ASSIGN_OR_RETURN(const auto response, client.ApplyMigrations(plan));
  std::cout << "applied " << response.applied_size() << " migrations\n";
  return absl::OkStatus();
}

// The checkpoint, the prices and the envelope commit together. The version check stops a second
// ingester, and the key lets the client resend a request whose answer was lost.
absl::Status IngestBatch(Client& client, int64_t number, const Batch& batch) {
  v1::Statement insert = Sql("INSERT INTO price VALUES (?1, ?2, ?3, ?4)");
  for (const Trade& trade : batch) {
    AddPart(insert, BatchRow(number, trade.symbol, InstantValue(trade.traded_at),
                             DecimalValue(trade.amount)));
  }
  v1::ExecuteRequest request = Request(
      Sql("UPDATE checkpoint SET version = version + 1 WHERE feed = 'exchange' AND version = ?1",
          number, ExpectRows(1)),
      std::move(insert));
  const std::string key = absl::StrCat("exchange/batch-", number);
  request.set_idempotency_key(key);
  *request.add_emit() = EnvelopeOf(key, "batch.ingested", absl::StrCat(number));
  return client.Execute(request).status();
}

absl::Status Ingest(Client& client, const std::vector<Batch>& feed) {
  ABSL_ASSIGN_OR_RETURN(
      const v1::StatementResult checkpoint,
      client.Execute(Sql("SELECT version FROM checkpoint WHERE feed = 'exchange'", ExpectRows(1))));
  for (int64_t next = checkpoint.rows(0).values(0).integer(); next < std::ssize(feed); ++next) {
    ABSL_RETURN_IF_ERROR(IngestBatch(client, next, feed[next]));
    std::cout << "ingested batch " << next << '\n';
  }
  return absl::OkStatus();
}

// An entity records the day's run. Its token lets only one process finish it.
absl::Status RunDay(Client& client, std::string_view day) {
  const v1::EntityMapping mapping = MappingOf(
      "run",
      {ContractFor("day", v1::SCALAR_KIND_STRING), EnumContract("state", {"running", "finished"})},
      /*identity_field=*/"day");
  ABSL_RETURN_IF_ERROR(client.RegisterEntity(Registration(mapping)).status());

  ABSL_ASSIGN_OR_RETURN(std::optional<v1::Entity> run, client.GetEntity(EntityAt("run", day)));
  if (!run) {
    const v1::Entity running = EntityOf({{"day", day}, {"state", "running"}}, /*version=*/1);
    ABSL_ASSIGN_OR_RETURN(run, client.UpsertEntity("run", IfAbsent(running)));
  }
  if (run->fields().at("state").text() == "running") {
    ABSL_RETURN_IF_ERROR(Ingest(client, Feed()));
    const v1::Entity finished = EntityOf({{"day", day}, {"state", "finished"}}, run->version() + 1);
    const v1::Envelope news =
        EnvelopeOf(absl::StrCat("run/", day, "/finished"), "run.finished", day);
    ABSL_ASSIGN_OR_RETURN(
        run, client.UpsertEntity("run", Emitting(IfToken(finished, run->token()), {news})));
  }
  std::cout << "run " << day << " is " << run->fields().at("state").text() << '\n';
  return absl::OkStatus();
}

// Counting a batch twice would be wrong, so the cursor moves in the transaction that counts it.
absl::Status UpdateTicker(Client& client, const v1::SubscribeResponse& page, uint64_t cursor) {
  v1::ExecuteRequest request;
  for (const v1::OutboxEntry& entry : page.entries()) {
    for (const v1::Envelope& envelope : entry.envelopes()) {
      std::cout << "received " << envelope.type() << ' ' << envelope.payload() << '\n';
      if (envelope.type() != "batch.ingested") continue;
      *request.add_statements() = Sql(R"(
          INSERT INTO ticker SELECT symbol, 1, traded_at, amount FROM price WHERE batch = ?1
          ON CONFLICT DO UPDATE
            SET trades = trades + 1, traded_at = excluded.traded_at, amount = excluded.amount)",
                                      envelope.payload());
    }
  }
  *request.mutable_acknowledge() = Acknowledgment("ticker", page);
  request.mutable_acknowledge()->set_expected_sequence(cursor);  // Stops a second consumer.
  return client.Execute(request).status();
}

// A real service would go on reading once it has caught up.
absl::Status Consume(Client& client) {
  ABSL_ASSIGN_OR_RETURN(const v1::ListConsumersResponse outbox, client.ListConsumers());
  uint64_t cursor = outbox.pruned_through();  // Where a new consumer starts.
  for (const v1::Consumer& consumer : outbox.consumers()) {
    if (consumer.name() == "ticker") cursor = consumer.sequence();
  }
  const Subscription subscription = client.Subscribe(AsConsumer("ticker"));
  for (v1::SubscribeResponse page; subscription->Read(page);) {
    if (!page.entries().empty()) {
      ABSL_RETURN_IF_ERROR(UpdateTicker(client, page, cursor));
      cursor = page.cursor();
    }
    if (page.caught_up()) return absl::OkStatus();
  }
  return subscription->status();
}

// With contracts, the columns come back checked, as an instant and a decimal.
absl::Status PrintTicker(Client& client) {
  ABSL_ASSIGN_OR_RETURN(
      const v1::StatementResult ticker,
      client.Execute(Sql("SELECT symbol, trades, traded_at, amount FROM ticker ORDER BY symbol",
                         ContractFor("traded_at", v1::SCALAR_KIND_INSTANT),
                         ContractFor("amount", v1::SCALAR_KIND_DECIMAL))));
  for (const v1::Row& row : ticker.rows()) {
    std::cout << row.values(0).text() << ": trade " << row.values(1).integer() << " at "
              << row.values(2).instant() << " for " << row.values(3).decimal() << '\n';
  }
  return absl::OkStatus();
}

absl::Status Serve(const std::string& address, const std::filesystem::path& migrations) {
  Client client({.address = address});
  ABSL_RETURN_IF_ERROR(Migrate(client, migrations));
  ABSL_RETURN_IF_ERROR(RunDay(client, "2027-01-04"));
  ABSL_RETURN_IF_ERROR(Consume(client));
  return PrintTicker(client);
}

}  // namespace
}  // namespace inkwell::example

int main(int argc, char** argv) {
  inkwell::PreferDirectIo();
  if (argc != 3) {
    std::cerr << "usage: market_data ADDRESS MIGRATIONS_DIRECTORY\n";
    return 2;
  }
  const absl::Status status = inkwell::example::Serve(argv[1], argv[2]);
  if (!status.ok()) std::cerr << "market_data: " << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
