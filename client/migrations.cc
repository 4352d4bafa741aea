// The part of Client that calls SchemaService.
#include "client/client.h"
#include "client/internal/dispatcher.h"
#include "client/internal/long_call.h"

namespace inkwell {
namespace {

constexpr client_internal::Method kApplyMigrations{"/inkwell.v1.SchemaService/ApplyMigrations"};
constexpr client_internal::Method kBaselineMigrations{
    "/inkwell.v1.SchemaService/BaselineMigrations"};
constexpr client_internal::Method kListMigrations{"/inkwell.v1.SchemaService/ListMigrations"};

}  // namespace

absl::StatusOr<v1::ApplyMigrationsResponse> Client::ApplyMigrations(
    const v1::ApplyMigrationsRequest& request, CallOptions options) {
  ABSL_RETURN_IF_ERROR(client_internal::LiftDefaultDeadline(*this, options));
  return dispatcher_->Await<v1::ApplyMigrationsResponse>(kApplyMigrations, request, options);
}

absl::StatusOr<v1::BaselineMigrationsResponse> Client::BaselineMigrations(
    const v1::BaselineMigrationsRequest& request, CallOptions options) {
  ABSL_RETURN_IF_ERROR(client_internal::LiftDefaultDeadline(*this, options));
  return dispatcher_->Await<v1::BaselineMigrationsResponse>(kBaselineMigrations, request, options);
}

absl::StatusOr<v1::ListMigrationsResponse> Client::ListMigrations(std::string_view module,
                                                                  CallOptions options) {
  v1::ListMigrationsRequest request;
  request.set_module(module);
  return dispatcher_->Await<v1::ListMigrationsResponse>(kListMigrations, request, options);
}

}  // namespace inkwell
