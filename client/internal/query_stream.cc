#include "client/internal/query_stream.h"

#include "base/transport.h"
#include "client/internal/server_stream.h"

namespace inkwell::client_internal {
namespace {

constexpr char kQueryPath[] = "/inkwell.v1.DatabaseService/Query";
constexpr char kRunRelationPath[] = "/inkwell.v1.RelationService/RunRelation";

class QueryStream final : public Stream<std::string_view> {
 public:
  explicit QueryStream(std::unique_ptr<Stream<grpc::ByteBuffer>> buffers)
      : buffers_(std::move(buffers)) {}

  bool Read(std::string_view& message) override {
    grpc::ByteBuffer buffer;
    if (!buffers_->Read(buffer)) return false;
    current_ = ReceivedBytes(buffer);
    message = current_.view();
    return true;
  }
  const absl::Status& status() const override { return buffers_->status(); }
  void Cancel() override { buffers_->Cancel(); }

 private:
  const std::unique_ptr<Stream<grpc::ByteBuffer>> buffers_;
  ReceivedBytes current_;
};

}  // namespace

std::unique_ptr<Stream<std::string_view>> OpenQuery(std::shared_ptr<Connection> connection,
                                                    v1::QueryRequest request, CallOptions options) {
  return std::make_unique<QueryStream>(
      OpenStream<grpc::ByteBuffer>(std::move(connection), kQueryPath, std::move(request), options));
}

std::unique_ptr<Stream<std::string_view>> OpenQuery(std::shared_ptr<Connection> connection,
                                                    v1::RunRelationRequest request,
                                                    CallOptions options) {
  return std::make_unique<QueryStream>(OpenStream<grpc::ByteBuffer>(
      std::move(connection), kRunRelationPath, std::move(request), options));
}

}  // namespace inkwell::client_internal
