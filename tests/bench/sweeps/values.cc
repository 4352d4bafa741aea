// One caller writes and reads a BLOB of 1 byte to 8 MiB, through each interface.
#include "tests/bench/sweeps/sweep.h"

namespace inkwell::bench {
namespace {

constexpr int64_t kValueSizes[] = {1, 1 << 10, 16 << 10, 256 << 10, 1 << 20, 3 << 20, 8 << 20};
constexpr int64_t kDefaultResponseLimit = 4 << 20;

// Runs one statement, and gives the size of the BLOB that it returns, if any.
using Route = std::function<absl::StatusOr<int64_t>(const v1::ExecuteRequest&)>;

template <typename Response>
absl::StatusOr<int64_t> BlobSize(const absl::StatusOr<Response>& response) {
  ABSL_RETURN_IF_ERROR(response.status());
  const auto& rows = response->results(0).rows();
  return rows.empty() ? 0 : std::ssize(rows[0].values(0).blob());
}

absl::StatusOr<int64_t> ByExecute(Client& client, const v1::ExecuteRequest& request) {
  return BlobSize(client.Execute(request));
}

absl::StatusOr<int64_t> ByTransact(Client& client, const v1::ExecuteRequest& request) {
  Transaction transaction = request.read_only() ? client.BeginRead() : client.BeginWrite();
  return BlobSize(transaction.Commit({request.statements(0)}));
}

absl::StatusOr<int64_t> ByQuery(Client& client, const v1::ExecuteRequest& request) {
  int64_t size = 0;
  RowStream rows = client.Query(request.statements(0));
  for (const v1::Row& row : rows) size += std::ssize(row.values(0).blob());
  ABSL_RETURN_IF_ERROR(rows.status());
  return size;
}

// A call's fixed cost matters for small values, and the cost of a byte for large ones.
SweepPoint ValuePoint(std::string_view series, int64_t size) {
  return size < 1024 ? SweepPoint{series, size} : SweepPoint{series, size, "KiB", size / 1024};
}

absl::Status WriteValues(Sweep& sweep, const std::string& series, const Route& route) {
  for (const int64_t size : kValueSizes) {
    ABSL_RETURN_IF_ERROR(sweep.inkwell().CreateTable("written", "value BLOB"));
    const v1::ExecuteRequest insert = Request(
        Sql("INSERT INTO written(value) VALUES (?1)", Blob(std::string(size, 'v')), ExpectRows(1)));
    ABSL_RETURN_IF_ERROR(
        sweep.Repeat(ValuePoint(series, size), [&](int64_t) { return route(insert).status(); }));
    ABSL_RETURN_IF_ERROR(sweep.inkwell().Run("DROP TABLE written"));
  }
  return absl::OkStatus();
}

absl::Status ReadValues(Sweep& sweep, const std::string& series, const Route& route, bool streams) {
  for (const int64_t size : kValueSizes) {
    const v1::ExecuteRequest read =
        ReadRequest(Sql("SELECT value FROM stored WHERE id = ?1", size));
    SweepPoint point = ValuePoint(series, size);
    point.may_be_refused = !streams && size > kDefaultResponseLimit;
    ABSL_RETURN_IF_ERROR(sweep.Repeat(point, [&](int64_t) -> absl::Status {
      ABSL_ASSIGN_OR_RETURN(const int64_t returned, route(read));
      return ExpectEqual("the size of a value", returned, size);
    }));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status SweepValueSizes(Sweep& sweep) {
  ABSL_RETURN_IF_ERROR(sweep.inkwell().CreateTable("stored", "value BLOB"));
  for (const int64_t size : kValueSizes) {
    ABSL_RETURN_IF_ERROR(sweep.client()
                             .Execute(Sql("INSERT INTO stored VALUES (?1, randomblob(?1))", size))
                             .status());
  }
  const std::pair<std::string, Route> routes[] = {
      {"Pipeline", std::bind_front(ByExecute, std::ref(sweep.client()))},
      {"unary", std::bind_front(ByExecute, std::ref(sweep.inkwell().unary_client()))},
      {"Transact", std::bind_front(ByTransact, std::ref(sweep.client()))}};
  for (const auto& [name, route] : routes) {
    ABSL_RETURN_IF_ERROR(WriteValues(sweep, "write, " + name, route));
    ABSL_RETURN_IF_ERROR(ReadValues(sweep, "read, " + name, route, /*streams=*/false));
  }
  return ReadValues(sweep, "read, Query", std::bind_front(ByQuery, std::ref(sweep.client())),
                    /*streams=*/true);
}

}  // namespace inkwell::bench
