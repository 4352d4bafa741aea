#pragma once

#include <optional>
#include <string>

#include "tests/support/fixture.h"
#include "tests/support/outsider.h"
#include "tests/support/raw_calls.h"

namespace inkwell::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Batch = v1::UpsertEntitiesRequest;

inline auto Conflicts() { return Fails(Code::kAborted, "CONCURRENCY_CONFLICT"); }
inline auto HasAnotherShape() { return Fails(Code::kFailedPrecondition, "SHAPE_MISMATCH"); }
inline auto IsRefused(const std::string& cause) {
  return FailsSaying(Code::kInvalidArgument, cause);
}

// The mapping behind the .NET adapter's vectors, with its fields out of order.
inline v1::EntityMapping RunsMapping() {
  return MappingOf(
      "runs",
      {ContractFor("Version", v1::SCALAR_KIND_INT64), ContractFor("Id", v1::SCALAR_KIND_STRING),
       ContractFor("Tenant", v1::SCALAR_KIND_STRING),
       ContractFor("Notional", v1::SCALAR_KIND_DECIMAL)},
      "Id", "Tenant");
}

inline v1::Entity RunOf(std::string_view id, int64_t notional = 1, std::string_view tenant = "t",
                        int64_t version = 0) {
  return EntityOf({{"Id", id}, {"Tenant", tenant}, {"Notional", notional}, {"Version", 7}},
                  version);
}

inline v1::Call UpsertCall(v1::EntityWrite write) {
  v1::Call call;
  *call.mutable_upsert_entities() = Upsert("runs", {std::move(write)});
  return call;
}

template <typename Result>
std::string MetadataOf(const Result& result, const std::string& key) {
  v1::Error error = ToError(StatusOf(result));
  return (*error.mutable_metadata())[key];
}

// A daemon that has the entity type `runs`, and a client that uses Pipeline or else unary calls.
class EntityTest : public DaemonTest, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override {
    DaemonTest::SetUp();
    client_.emplace(ClientOptions{.address = daemon.address(), .use_pipeline = GetParam()});
    ASSERT_OK(caller().RegisterEntity(Registration(RunsMapping())));
  }
  void TearDown() override {
    client_.reset();
    DaemonTest::TearDown();
  }

  Client& caller() { return *client_; }

  absl::StatusOr<v1::Entity> Write(v1::EntityWrite write) {
    return caller().UpsertEntity("runs", std::move(write));
  }
  // Gives the token.
  std::string MustPut(v1::Entity entity) {
    const auto stored = Write(Put(std::move(entity)));
    EXPECT_OK(stored);
    return stored.ok() ? stored->token() : "";
  }
  absl::StatusOr<std::optional<v1::Entity>> Get(std::string_view id, std::string_view tenant = "") {
    return caller().GetEntity(EntityAt("runs", id, tenant));
  }
  Lines Runs() { return Rows("SELECT Tenant, Id, Notional FROM runs ORDER BY 1, 2"); }

 private:
  std::optional<Client> client_;
};

INSTANTIATE_TEST_SUITE_P(, EntityTest, testing::Bool(),
                         [](const auto& each) { return each.param ? "Pipeline" : "Unary"; });

}  // namespace inkwell::test
