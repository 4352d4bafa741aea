// The module inkwell._native. inkwell/_native.pyi declares the same for type checkers.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "base/version.h"
#include "client/python/native/arrow_export.h"
#include "client/python/native/arrow_import.h"
#include "client/python/native/rpc.h"
#include "client/python/native/session.h"
#include "client/python/native/stream_reader.h"
#include "client/python/native/values.h"

namespace inkwell::python {
namespace {

void NewChannel(Channel* channel, std::string address, double timeout, std::string token,
                const std::optional<std::vector<std::string>>& tls, bool wait_for_daemon,
                bool busy_poll) {
  ClientOptions options{.address = std::move(address),
                        .timeout = absl::Seconds(timeout),
                        .wait_for_daemon = wait_for_daemon,
                        .token = std::move(token)};
  if (tls) options.tls = {tls->at(0), tls->at(1), tls->at(2)};
  if (!busy_poll) options.busy_poll = {};
  new (channel) Channel(std::move(options));
}

// A page is that of one statement.
const v1::StatementResult& ResultIn(const v1::SqlResponse& page) {
  return page.results().empty() ? v1::StatementResult::default_instance() : page.results(0);
}

nb::list DescriptionOf(const v1::SqlResponse& page) {
  nb::list columns;
  for (const v1::Column& column : ResultIn(page).columns()) {
    const std::string_view type = column.kind() == v1::SCALAR_KIND_DECIMAL ? "exact_decimal"
                                  : column.kind() == v1::SCALAR_KIND_INSTANT
                                      ? "exact_instant"
                                      : std::string_view(column.declared_type());
    const nb::object none = nb::none();
    columns.append(nb::make_tuple(column.name(), type, none, none, none, none, none));
  }
  return columns;
}

void DefinePages(nb::module_& module) {
  using Page = v1::SqlResponse;
  nb::class_<Page>(module, "Page")
      .def_prop_ro("more", &Page::more)
      .def_prop_ro("has_columns",
                   [](const Page& page) { return !ResultIn(page).columns().empty(); })
      .def_prop_ro("changes", [](const Page& page) { return ResultIn(page).rows_changed(); })
      .def_prop_ro("last_rowid", [](const Page& page) { return page.state().last_insert_rowid(); })
      .def("error",
           [](const Page& page) {
             return page.has_error() ? ExceptionOf(page.error()) : nb::none();
           })
      .def("description", DescriptionOf)
      .def("rows", [](const Page& page) { return TuplesOf(ResultIn(page).packed_rows()); });

  nb::class_<ArrowTable>(module, "ArrowTable")
      .def("__init__",
           [](ArrowTable* table, const std::vector<std::shared_ptr<Page>>& pages) {
             new (table) ArrowTable(ValueOrRaise(ArrowTable::Of(pages)));
           })
      .def(
          "__arrow_c_stream__",
          [](std::shared_ptr<const ArrowTable> table, nb::handle) {
            return ExportArrowStream(std::move(table));
          },
          nb::arg("requested_schema").none() = nb::none());

  nb::class_<Batches>(module, "Batches")
      .def("fill", &Batches::Fill)
      .def_prop_ro("exhausted", &Batches::exhausted);
  nb::class_<ObjectBatches, Batches>(module, "ObjectBatches")
      .def(nb::init<nb::handle, nb::tuple>());
  nb::class_<ArrowBatches, Batches>(module, "ArrowBatches")
      .def(nb::init<nb::handle>())
      .def_prop_ro("names", &ArrowBatches::names);
}

void DefineCalls(nb::module_& module) {
  nb::class_<Channel>(module, "Channel")
      .def("__init__", NewChannel, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
           nb::arg())
      .def("flush", [](Channel& channel) { channel.parts().dispatcher.SendBegun(); })
      .def("close", &Channel::Close);
  nb::class_<Mailbox>(module, "Mailbox")
      .def(nb::init<>())
      .def("fileno", &Mailbox::fileno)
      .def("take", &Mailbox::Take);

  using SlotInit = nb::init<std::shared_ptr<Channel>>;
  nb::class_<Slot>(module, "Slot")
      .def("report_to", &Slot::ReportTo)
      .def_prop_ro("key", &Slot::key)
      .def_prop_ro("busy", &Slot::busy)
      .def_prop_ro("done", &Slot::done)
      .def("stop", &Slot::Stop);
  nb::class_<Rpc, Slot>(module, "Rpc")
      .def(SlotInit())
      .def("start", &Rpc::Start)
      .def("finish", &Rpc::Finish);
  nb::class_<Session, Slot>(module, "Session")
      .def(SlotInit())
      .def("start", &Session::Start)
      .def("start_batch", &Session::StartBatch)
      .def("resume", &Session::Resume)
      .def("finish", &Session::Finish)
      .def("abandon", &Session::Abandon)
      .def("drop_results", &Session::DropResults)
      .def("leave_transaction", &Session::LeaveTransaction)
      .def_prop_ro("has_failed",
                   [](Session& session) {
                     return session.state().transaction() == v1::SqlState::TRANSACTION_FAILED;
                   })
      .def_prop_ro("in_transaction",
                   [](Session& session) {
                     return session.state().transaction() != v1::SqlState::TRANSACTION_UNSPECIFIED;
                   })
      .def_prop_ro("total_changes",
                   [](Session& session) { return session.state().total_changes(); });

  nb::class_<StreamReader>(module, "StreamReader")
      .def(nb::init<Channel&, std::string_view, nb::handle>())
      .def("fileno", &StreamReader::fileno)
      .def("take", &StreamReader::Take);
}

}  // namespace
}  // namespace inkwell::python

NB_MODULE(_native, module) {
  nanobind::set_leak_warnings(false);  // A program need not close its connections before it ends.
  module.attr("version") = std::string_view(inkwell::kVersion);
  inkwell::python::ImportValueTypes();
  inkwell::python::DefinePages(module);
  inkwell::python::DefineCalls(module);
}
