#include "client/internal/query_stream.h"

#include "client/internal/server_stream.h"
#include "proto/support/transport.h"

namespace inkwell::client_internal {
namespace {

// As the generated stub, but it leaves the responses unparsed.
struct RawQueryStub {
  using Reader = std::unique_ptr<grpc::ClientReader<grpc::ByteBuffer>>;

  Reader Query(grpc::ClientContext* context, const v1::QueryRequest& request) {
    return Open("/inkwell.v1.DatabaseService/Query", context, request);
  }
  Reader Run(grpc::ClientContext* context, const v1::RunRelationRequest& request) {
    return Open("/inkwell.v1.RelationService/RunRelation", context, request);
  }

  template <typename Request>
  Reader Open(const char* path, grpc::ClientContext* context, const Request& request) {
    using grpc::internal::RpcMethod;
    return absl::WrapUnique(grpc::internal::ClientReaderFactory<grpc::ByteBuffer>::Create(
        channel.get(), RpcMethod(path, RpcMethod::SERVER_STREAMING), context, request));
  }

  std::shared_ptr<grpc::Channel> channel;
};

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
      OpenStream(std::move(connection), &RawQueryStub::Query, std::move(request), options));
}

std::unique_ptr<Stream<std::string_view>> OpenQuery(std::shared_ptr<Connection> connection,
                                                    v1::RunRelationRequest request,
                                                    CallOptions options) {
  return std::make_unique<QueryStream>(
      OpenStream(std::move(connection), &RawQueryStub::Run, std::move(request), options));
}

}  // namespace inkwell::client_internal
