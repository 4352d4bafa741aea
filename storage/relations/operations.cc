#include "storage/relations/operations.h"

#include "storage/relations/paging.h"
#include "storage/relations/query_cache.h"
#include "storage/relations/row_decoder.h"
#include "storage/sql/binder.h"
#include "storage/sql/page.h"
#include "storage/sql/slow_log.h"
#include "storage/sql/templates.h"

namespace inkwell::storage {

using relations::Layout;

absl::Status CompileRelation(Connection& connection, const v1::CompileRelationRequest& request,
                             v1::CompileRelationResponse& response) {
  response.Clear();
  ABSL_ASSIGN_OR_RETURN(const auto compiled, relations::CompileQuery(connection, request.query()));
  ABSL_ASSIGN_OR_RETURN(const Layout layout, Layout::Of(compiled, {}));
  v1::Template& definition = *response.mutable_definition() = layout.statement.definition;
  definition.set_name(request.template_name());
  for (const Layout::ResultField& field : layout.fields) {
    v1::RelationField& described = *response.add_fields();
    *described.mutable_contract() = definition.columns(field.value);
    described.mutable_contract()->set_nullable(field.nullable);
    described.set_optional(field.optional);
    described.set_column(described.contract().name());
    if (field.presence) described.set_presence_column(definition.columns(*field.presence).name());
  }
  if (layout.binding_presence) {
    response.set_binding_presence_column(definition.columns(*layout.binding_presence).name());
  }
  if (request.template_name().empty()) return absl::OkStatus();
  v1::RegisterTemplateRequest registration;
  *registration.mutable_definition() = definition;
  v1::RegisterTemplateResponse unused;
  return RegisterTemplate(connection, registration, unused);
}

// One execution of a query, row by row, up to its limit.
class RelationPager::Run {
 public:
  static absl::StatusOr<std::unique_ptr<Run>> Open(Connection& connection,
                                                   const v1::RunRelationRequest& request) {
    ABSL_ASSIGN_OR_RETURN(const auto query,
                          relations::CachedQuery::Get(connection, request.query()));
    relations::Variant variant{.pages = true, .source_rows = request.with_source_rows()};
    Bindings bindings = request.parameters();
    if (!request.cursor().empty()) {
      ABSL_ASSIGN_OR_RETURN(const v1::Row position,
                            relations::ReadCursor(request, query->compiled().order()));
      std::vector<bool>& nulls = variant.cursor_nulls.emplace();
      for (const v1::Value& value : position.values()) {
        if (!value.has_null()) {
          v1::Binding& binding = *bindings.Add();
          binding.set_name(relations::CursorParameter(nulls.size()));
          *binding.mutable_value() = value;
        }
        nulls.push_back(value.has_null());
      }
    }
    ABSL_ASSIGN_OR_RETURN(auto layout, query->LayoutFor(connection, variant));
    ABSL_ASSIGN_OR_RETURN(Statement statement,
                          connection.Prepare(layout->statement.definition.sql(), Trust::kUser));
    auto run = std::make_unique<Run>(request, std::move(layout), std::move(bindings),
                                     std::move(statement), connection.settings());
    Binder binder(run->statement_);
    ABSL_RETURN_IF_ERROR(binder.Capture(run->layout_->statement));
    ABSL_RETURN_IF_ERROR(binder.BindByName(run->bindings_, {}));
    return run;
  }

  Run(const v1::RunRelationRequest& request, std::shared_ptr<const Layout> layout,
      Bindings bindings, Statement statement, const Settings& settings)
      : request_(request),
        limit_(request.query().limit()),
        layout_(std::move(layout)),
        bindings_(std::move(bindings)),
        statement_(std::move(statement)),
        timer_(settings, "", statement_),
        decoder_(*layout_, statement_, settings.max_value_size) {}

  absl::StatusOr<bool> Next() {
    if (limit_ == 0 || rows_++ < limit_) return Step();
    ABSL_ASSIGN_OR_RETURN(v1::Row position, decoder_.SortKeys());
    ABSL_ASSIGN_OR_RETURN(const bool more, Step());
    if (!more) return false;
    // The next page starts strictly after `position`, so it would leave this row out.
    if (const auto next = decoder_.SortKeys();
        next.ok() && next->SerializeAsString() == position.SerializeAsString()) {
      return kBrokenContract("two rows at the end of the page have the same sort keys, so a ",
                             "source's declared `identity` is not unique");
    }
    next_cursor_ = relations::WriteCursor(request_, std::move(position));
    return false;
  }

  absl::Status WriteRow(RowWriter& rows) {
    timer_.set_rows(++rows_written_);
    return decoder_.WriteRow(rows);
  }
  void DescribeColumns(v1::RunRelationResponse& header) const { decoder_.DescribeColumns(header); }
  const std::string& next_cursor() const { return next_cursor_; }
  SlowStatementTimer& timer() { return timer_; }

 private:
  absl::StatusOr<bool> Step() {
    absl::StatusOr<bool> stepped = statement_.Step();
    if (!stepped.ok()) timer_.NoteFailure(stepped.status());
    return stepped;
  }

  const v1::RunRelationRequest& request_;
  const uint64_t limit_;
  const std::shared_ptr<const Layout> layout_;
  const Bindings bindings_;
  Statement statement_;
  SlowStatementTimer timer_;
  relations::RowDecoder decoder_;
  uint64_t rows_ = 0;
  uint64_t rows_written_ = 0;
  std::string next_cursor_;
};

RelationPager::RelationPager(const v1::RunRelationRequest& request) : request_(request) {}
RelationPager::~RelationPager() = default;

absl::StatusOr<bool> RelationPager::NextPage(Connection& connection, std::string& page) {
  v1::RunRelationResponse header;
  if (!run_) {
    ABSL_ASSIGN_OR_RETURN(run_, Run::Open(connection, request_));
    ABSL_ASSIGN_OR_RETURN(on_row_, run_->Next());
    run_->DescribeColumns(header);
  } else if (!on_row_) {
    header.set_next_cursor(run_->next_cursor());
    page = header.SerializeAsString();
    return false;
  }
  run_->timer().Resume();
  ABSL_ASSIGN_OR_RETURN(page, FillPage(header.SerializeAsString(), *run_, on_row_));
  run_->timer().Pause();
  return on_row_ || !run_->next_cursor().empty();
}

}  // namespace inkwell::storage
