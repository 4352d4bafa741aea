#include "tests/history/retrying_caller.h"

#include <google/protobuf/util/message_differencer.h>

namespace inkwell::test {
namespace {

constexpr char kIncrement[] = "UPDATE counter SET n = n + 1 RETURNING n";
constexpr char kNoteIncrement[] = "INSERT INTO increment SELECT ?1, n FROM counter";

// Long commits give a kill more to hit, and fill the WAL.
constexpr int kMostBallastBytes = 1 << 20;

template <typename Message>
void ExpectSame(const Message& actual, const Message& expected) {
  EXPECT_TRUE(google::protobuf::util::MessageDifferencer::Equals(actual, expected))
      << actual.ShortDebugString() << "\ninstead of\n"
      << expected.ShortDebugString();
}

bool WasCommitted(const absl::Status& status) {
  return ToError(status).reason() == "ALREADY_COMMITTED";
}

v1::Envelope EnvelopeFor(const std::string& id) { return EnvelopeOf(id, "written", id); }

}  // namespace

absl::Status RetryingCaller::CreateSchema(Client& client) {
  ABSL_RETURN_IF_ERROR(client
                           .Execute(Request(Sql("CREATE TABLE counter AS SELECT 0 AS n"),
                                            Sql("CREATE TABLE increment(id TEXT, n INTEGER)"),
                                            Sql("CREATE TABLE ballast AS SELECT x'' AS bytes")))
                           .status());
  const std::vector<v1::Contract> fields = {ContractFor("Id", v1::SCALAR_KIND_STRING),
                                            ContractFor("LastWrite", v1::SCALAR_KIND_STRING)};
  return client.RegisterEntity(Registration(MappingOf("callers", fields, "Id"))).status();
}

RetryingCaller::RetryingCaller(const std::string& address, int number,
                               std::function<void()> on_acknowledged)
    : prefix_(absl::StrCat(number, "/")),
      on_acknowledged_(std::move(on_acknowledged)),
      client_({.address = address, .timeout = absl::Minutes(1), .use_pipeline = number % 2 == 0}),
      dice_(number) {}

void RetryingCaller::Act() {
  if (!replays_.empty() && dice_.OneIn(8)) replays_[dice_.Below(replays_.size())]();
  const std::string id = absl::StrCat(prefix_, replays_.size());
  const int roll = dice_.Below(9);
  if (roll >= 7) return IncrementInSession(id);
  if (roll < 2) return Execute(id);
  if (roll < 4) return Commit(id);
  if (roll < 6) return UpsertEntity(id);
  Transact(id);
}

void RetryingCaller::Execute(const std::string& id) {
  v1::ExecuteRequest request = Request(Sql(kIncrement), Sql(kNoteIncrement, id));
  if (dice_.OneIn(2)) {
    *request.add_statements() =
        Sql("UPDATE ballast SET bytes = randomblob(?1)", dice_.Below(kMostBallastBytes));
  }
  request.set_idempotency_key(id);
  *request.add_emit() = EnvelopeFor(id);
  auto response = client_.Execute(request);
  ASSERT_OK(response) << id;
  const bool replayed = response->replayed();
  response->set_replayed(true);
  Acknowledged(replayed, [this, request, expected = *response] {
    const auto again = client_.Execute(request);
    ASSERT_OK(again) << request.idempotency_key();
    ExpectSame(*again, expected);
  });
  increments_[id] = response->results(0).rows(0).values(0).integer();
  emitted_.push_back(id);
}

void RetryingCaller::Commit(const std::string& id) {
  const v1::Address item = At("callers", "items", prefix_);
  const v1::Document value = TextDocument(id);
  const std::string& token = last_receipt_.fingerprint();
  const v1::CommitRequest request =
      CommitOf(At("callers", "receipts", id),
               {token.empty() ? Create(item, value) : Replace(item, value, token)}, value);
  const auto response = client_.Commit(request);
  ASSERT_OK(response) << id;
  ASSERT_TRUE(response->has_receipt()) << id << ": " << response->ShortDebugString();
  last_receipt_ = response->receipt();
  Acknowledged(response->disposition() == v1::DISPOSITION_REPLAYED,
               [this, request, expected = last_receipt_] {
                 const auto again = client_.Commit(request);
                 ASSERT_OK(again);
                 EXPECT_EQ(again->disposition(), v1::DISPOSITION_REPLAYED);
                 ExpectSame(again->receipt(), expected);
               });
}

void RetryingCaller::UpsertEntity(const std::string& id) {
  const v1::Entity entity = EntityOf({{"Id", prefix_}, {"LastWrite", id}}, writes());
  const std::string& token = last_entity_.token();
  const v1::UpsertEntitiesRequest request = Upsert(
      "callers",
      {Emitting(token.empty() ? IfAbsent(entity) : IfToken(entity, token), {EnvelopeFor(id)})});
  auto response = client_.UpsertEntities(request);
  ASSERT_OK(response) << id;
  const bool replayed = response->replayed();
  response->set_replayed(true);
  Acknowledged(replayed, [this, request, expected = *response] {
    const auto again = client_.UpsertEntities(request);
    ASSERT_OK(again);
    ExpectSame(*again, expected);
  });
  last_entity_ = response->entities(0);
  emitted_.push_back(id);
}

// The client library cannot repeat a transaction, so this does what an application would.
void RetryingCaller::Transact(const std::string& id) {
  bool in_doubt = false;
  absl::Status status;
  do {
    status = TryTransaction(id);
    in_doubt |= kOutcomeUnknown.Is(status);
  } while (kOutcomeUnknown.Is(status) || absl::IsUnavailable(status));
  ASSERT_TRUE(status.ok() || (in_doubt && WasCommitted(status))) << id << ": " << status;
  Acknowledged(!status.ok(), [this, id] {
    const absl::Status again = client_.BeginWrite({.idempotency_key = id}).Begin();
    EXPECT_TRUE(WasCommitted(again)) << id << ": " << again;
  });
  emitted_.push_back(id);
}

absl::Status RetryingCaller::TryTransaction(const std::string& id) {
  Transaction transaction = client_.BeginWrite({.idempotency_key = id});
  ABSL_ASSIGN_OR_RETURN(const auto counted, transaction.Execute(Sql(kIncrement)));
  increments_[id] = counted.rows(0).values(0).integer();
  ABSL_RETURN_IF_ERROR(transaction.Emit({EnvelopeFor(id)}));
  return transaction.Commit({Sql(kNoteIncrement, id)}).status();
}

// As a careless script would, it goes on after each failure. If a statement then committed alone,
// the counter would have a value that no write accounts for.
void RetryingCaller::IncrementInSession(const std::string& id) {
  SqlSession session = client_.OpenSession();
  const auto stored = [this, id]() -> std::optional<int64_t> {
    const auto found =
        client_.Execute(ReadRequest(Sql("SELECT n FROM increment WHERE id = ?1", id)));
    EXPECT_OK(found);
    if (!found.ok() || found->results(0).rows().empty()) return std::nullopt;
    EXPECT_EQ(found->results(0).rows_size(), 1) << id;
    return found->results(0).rows(0).values(0).integer();
  };
  bool acknowledged = false;
  for (bool landed = false; !landed && !testing::Test::HasFailure();) {
    session.Execute(Sql("BEGIN")).IgnoreError();
    const auto counted = session.Execute(Sql(kIncrement));
    session.Execute(Sql(kNoteIncrement, id)).IgnoreError();
    const absl::Status committed = session.Execute(Sql("COMMIT")).status();
    acknowledged = committed.ok();
    landed = acknowledged || (kOutcomeUnknown.Is(committed) && stored().has_value());
    if (landed) {
      ASSERT_OK(counted) << id;
      increments_[id] = counted->at(0).rows(0).values(0).integer();
    }
    while (session.in_transaction()) session.Execute(Sql("ROLLBACK")).IgnoreError();
  }
  Acknowledged(!acknowledged, [stored, n = increments_[id]] { EXPECT_EQ(stored(), n); });
}

void RetryingCaller::Acknowledged(bool replayed, Replay replay) {
  on_acknowledged_();
  lost_replies_ += replayed ? 1 : 0;
  replays_.push_back(std::move(replay));
}

void RetryingCaller::CheckStoredState() {
  for (const Replay& replay : replays_) {
    if (testing::Test::HasFailure()) return;
    replay();
  }
  const auto item = client_.GetItem(At("callers", "items", prefix_));
  ASSERT_OK(item);
  const v1::Item stored = item->value_or(v1::Item());
  EXPECT_EQ(stored.token(), last_receipt_.fingerprint());
  ExpectSame(stored.value(), last_receipt_.result());
  const auto entity = client_.GetEntity(EntityAt("callers", prefix_));
  ASSERT_OK(entity);
  ExpectSame(entity->value_or(v1::Entity()), last_entity_);
}

}  // namespace inkwell::test
