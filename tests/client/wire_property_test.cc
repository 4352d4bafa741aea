// Our readers of the wire format agree with protobuf's.
#include <absl/strings/escaping.h>
#include <google/protobuf/empty.pb.h>
#include <gtest/gtest.h>

#include "base/framing.h"
#include "client/internal/envelope.h"
#include "client/row_stream.h"
#include "client/statement.h"
#include "inkwell/v1/pipeline.pb.h"
#include "tests/client/unknown_fields.h"
#include "tests/support/matchers.h"
#include "tests/support/trial.h"

namespace inkwell::test {
namespace {

using google::protobuf::UnknownField;

class OneMessage final : public Stream<std::string_view> {
 public:
  explicit OneMessage(std::string_view message) : message_(message) {}
  bool Read(std::string_view& message) override {
    message = message_;
    return !std::exchange(read_, true);
  }
  const absl::Status& status() const override { return status_; }
  void Cancel() override {}

 private:
  const std::string_view message_;
  const absl::Status status_;
  bool read_ = false;
};

// The number of a field and its value. A group shows only that it is one.
std::string Describe(const wire::Field& field) {
  const std::string value = field.type() == wire::kVarint       ? absl::StrCat(field.varint)
                            : field.type() == wire::kStartGroup ? "group"
                                                                : std::string(field.content);
  return absl::StrCat(field.number(), ":", value);
}

std::string Describe(const UnknownField& field) {
  const auto little_endian = [](uint64_t number, size_t size) {
    std::string bytes;
    for (; bytes.size() < size; number >>= 8) bytes += static_cast<char>(number);
    return bytes;
  };
  std::string value = "group";
  if (field.type() == UnknownField::TYPE_VARINT) value = absl::StrCat(field.varint());
  if (field.type() == UnknownField::TYPE_FIXED32) value = little_endian(field.fixed32(), 4);
  if (field.type() == UnknownField::TYPE_FIXED64) value = little_endian(field.fixed64(), 8);
  if (field.type() == UnknownField::TYPE_LENGTH_DELIMITED) value = field.length_delimited();
  return absl::StrCat(field.number(), ":", value);
}

// Returns whether protobuf takes `bytes`.
bool ExpectTheSameFields(std::string_view bytes) {
  SCOPED_TRACE(absl::BytesToHexString(bytes));
  google::protobuf::Empty message;
  const bool well_formed = message.ParseFromString(bytes);
  std::vector<std::string> ours;
  for (wire::Field field; wire::TakeField(bytes, field);) ours.push_back(Describe(field));
  EXPECT_EQ(bytes.empty(), well_formed);
  if (!well_formed) return false;
  const auto& fields = google::protobuf::Empty::GetReflection()->GetUnknownFields(message);
  std::vector<std::string> theirs(fields.field_count());
  for (int i = 0; i < fields.field_count(); ++i) theirs[i] = Describe(fields.field(i));
  EXPECT_EQ(ours, theirs);
  return true;
}

class WirePropertyTest : public testing::Test {
 protected:
  size_t Below(size_t limit) { return random_() % limit; }

  v1::Value AnyValue() {
    const auto number = static_cast<int64_t>(uint64_t{random_()} << 32 | random_()) >> Below(64);
    const std::string text(Below(150), 'x');
    const v1::Value values[] = {{},
                                ToValue(nullptr),
                                ToValue(number),
                                ToValue(text),
                                ToValue(static_cast<double>(number) / 7),
                                ToValue(Blob(text)),
                                DecimalValue("1.50")};
    return values[Below(std::size(values))];
  }

  // Gives the bytes of `message` from a newer peer, and sets it to what protobuf reads in them.
  std::string FromNewerPeer(google::protobuf::Message& message) {
    std::string bytes = message.SerializeAsString();
    if (Below(4) > 0) bytes = WithUnknownFields(bytes, *message.GetDescriptor(), random_);
    EXPECT_TRUE(message.ParseFromString(bytes));
    return bytes;
  }

  std::mt19937 random_{TrialSeed()};
};

TEST_F(WirePropertyTest, FieldsWholeOrDamaged) {
  constexpr int kTrials = 20'000;
  int well_formed = 0;
  for (int trial = 0; trial < kTrials && !HasFailure(); ++trial) {
    std::string bytes = UnknownFields(*google::protobuf::Empty::descriptor(), random_);
    for (size_t edits = Below(3); edits > 0 && !bytes.empty(); --edits) {
      const size_t at = Below(std::min<size_t>(bytes.size(), 24));
      bytes.replace(at, Below(3), Below(4) == 0 ? Below(11) : 1, static_cast<char>(random_()));
    }
    well_formed += ExpectTheSameFields(bytes) ? 1 : 0;
  }
  EXPECT_GT(well_formed, kTrials / 4);
  EXPECT_LT(well_formed, kTrials * 3 / 4);
}

TEST_F(WirePropertyTest, NestedGroups) {
  const auto nested = [](size_t depth) { return std::string(depth, '\x7b').append(depth, '\x7c'); };
  EXPECT_TRUE(ExpectTheSameFields(nested(100)));
  EXPECT_FALSE(ExpectTheSameFields(nested(101)));
}

TEST_F(WirePropertyTest, Replies) {
  const auto& outcomes = *v1::Reply::descriptor()->FindOneofByName("outcome");
  const auto& reflection = *v1::Reply::GetReflection();
  for (int trial = 0; trial < 2000; ++trial) {
    v1::PipelineResponse response;
    for (size_t replies = Below(4); replies > 0; --replies) {
      v1::Reply& reply = *response.add_replies();
      reply.set_id(uint64_t{random_()} << Below(33) >> Below(64));
      const auto outcome = static_cast<int>(Below(outcomes.field_count() + 1));
      if (outcome < outcomes.field_count())
        reflection.MutableMessage(&reply, outcomes.field(outcome));
      if (reply.has_error()) reply.mutable_error()->set_message(std::string(Below(200), 'x'));
    }
    const std::string bytes = FromNewerPeer(response);
    std::string_view rest = bytes;
    for (const v1::Reply& theirs : response.replies()) {
      const auto ours = TakeElement(rest).and_then(client_internal::ParseReply);
      ASSERT_TRUE(ours);
      ASSERT_EQ(ours->id, theirs.id());
      ASSERT_EQ(ours->field, theirs.outcome_case());
      if (ours->field == 0) continue;
      const auto& outcome =
          reflection.GetMessage(theirs, v1::Reply::descriptor()->FindFieldByNumber(ours->field));
      const std::unique_ptr<google::protobuf::Message> parsed(outcome.New());
      ASSERT_TRUE(parsed->ParseFromString(ours->outcome));
      ASSERT_EQ(parsed->SerializeAsString(), outcome.SerializeAsString());
    }
    ASSERT_EQ(TakeElement(rest), std::nullopt);
    ASSERT_EQ(rest, "");
  }
}

TEST_F(WirePropertyTest, AnOutcomeInPiecesIsRefusedAndNotMisread) {
  v1::Reply piece;
  piece.mutable_execute()->add_results();
  EXPECT_FALSE(client_internal::ParseReply(piece.SerializeAsString() + piece.SerializeAsString()));
}

TEST_F(WirePropertyTest, ColumnsAndRows) {
  for (int trial = 0; trial < 1000; ++trial) {
    v1::QueryResponse response;
    for (size_t left = Below(3); left > 0; --left)
      response.add_columns()->set_name(absl::StrCat(left));
    for (size_t rows = Below(5); rows > 0; --rows) {
      v1::Row& row = *response.add_rows();
      for (size_t values = Below(4); values > 0; --values) *row.add_values() = AnyValue();
    }
    const std::string bytes = FromNewerPeer(response);
    RowStream rows(std::make_unique<OneMessage>(bytes));
    v1::QueryResponse ours;
    *ours.mutable_columns() = rows.columns();
    for (v1::Column& column : *ours.mutable_columns()) column.DiscardUnknownFields();
    for (const v1::Row& row : rows) *ours.add_rows() = row;
    ASSERT_OK(rows.status());
    response.DiscardUnknownFields();
    ASSERT_EQ(ours.SerializeAsString(), response.SerializeAsString());
  }
}

}  // namespace
}  // namespace inkwell::test
