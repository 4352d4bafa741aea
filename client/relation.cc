#include "client/relation.h"

#include "base/row_wire.h"
#include "client/client.h"
#include "client/internal/dispatcher.h"
#include "client/internal/query_stream.h"

namespace inkwell {
namespace {

constexpr client_internal::Method kCompileRelation{"/inkwell.v1.RelationService/CompileRelation"};

// Passes on the messages of a run, and keeps the cursor that the last may hold.
class CursorKeeper final : public Stream<std::string_view> {
 public:
  CursorKeeper(std::unique_ptr<Stream<std::string_view>> messages,
               std::shared_ptr<std::string> cursor)
      : messages_(std::move(messages)), cursor_(std::move(cursor)) {}

  bool Read(std::string_view& message) override {
    if (!messages_->Read(message)) return false;
    std::string_view rest = message;
    // A message with rows has no cursor.
    for (wire::Field field; wire::TakeField(rest, field) && field.tag != wire::kRow;) {
      if (field.tag == kCursorTag) *cursor_ = field.content;
    }
    return true;
  }
  const absl::Status& status() const override { return messages_->status(); }
  void Cancel() override { messages_->Cancel(); }

 private:
  static constexpr uint8_t kCursorTag =
      wire::Tag(v1::RunRelationResponse::kNextCursorFieldNumber, wire::kLengthDelimited);

  const std::unique_ptr<Stream<std::string_view>> messages_;
  const std::shared_ptr<std::string> cursor_;
};

}  // namespace

absl::StatusOr<v1::CompileRelationResponse> Client::CompileRelation(v1::RelationQuery query,
                                                                    std::string_view template_name,
                                                                    CallOptions options) {
  v1::CompileRelationRequest request;
  *request.mutable_query() = std::move(query);
  request.set_template_name(template_name);
  return dispatcher_->Await<v1::CompileRelationResponse>(kCompileRelation, request, options);
}

RelationRows Client::RunRelation(v1::RunRelationRequest request, CallOptions options) {
  const auto cursor = std::make_shared<std::string>();
  return {
      std::make_unique<CursorKeeper>(OpenQuery(connection_, std::move(request), options), cursor),
      cursor};
}

}  // namespace inkwell
