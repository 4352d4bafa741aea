#include "client/python/native/values.h"

#include <bit>

#include "base/packed_reader.h"

namespace inkwell::python {
namespace {

// Never released, since they are needed until the process ends.
struct ValueTypes {
  nb::handle decimal;
  nb::handle datetime;
  nb::handle date;
  nb::handle uuid;
  nb::handle parse_date;
  nb::handle parse_datetime;
  nb::handle parse_instant;  // Keeps the seventh fraction digit.
  nb::handle adapt;
  nb::handle adapters;
} types;

bool IsA(nb::handle object, nb::handle type) {
  return PyType_IsSubtype(Py_TYPE(object.ptr()), reinterpret_cast<PyTypeObject*>(type.ptr())) != 0;
}

void SetInteger(nb::handle object, v1::Value& value) {
  int overflow = 0;
  value.set_integer(PyLong_AsLongLongAndOverflow(object.ptr(), &overflow));
  if (overflow != 0) Raise(kBadValue("an integer needs more than 64 bits; bind it as a Decimal"));
}

void SetDateTime(nb::handle object, v1::Value& value) {
  object.attr("utcoffset")().is_none() ? value.set_local_time(Utf8Of(object.attr("isoformat")(" ")))
                                       : value.set_instant(Utf8Of(object.attr("isoformat")()));
}

// False unless the object is of exactly one of the types that SQLite stores.
bool SetIfPlain(nb::handle object, v1::Value& value) {
  PyObject* const raw = object.ptr();
  if (PyLong_CheckExact(raw)) {
    SetInteger(object, value);
  } else if (PyUnicode_CheckExact(raw)) {
    value.set_text(Utf8Of(object));
  } else if (object.is_none()) {
    value.set_null(google::protobuf::NULL_VALUE);
  } else if (PyFloat_CheckExact(raw)) {
    value.set_real(PyFloat_AsDouble(raw));
  } else if (PyBytes_CheckExact(raw)) {
    value.set_blob(std::string_view(PyBytes_AsString(raw), PyBytes_Size(raw)));
  } else {
    return false;
  }
  return true;
}

bool SetIfExact(nb::handle object, v1::Value& value) {
  if (IsA(object, types.decimal)) {
    value.set_decimal(Utf8Of(nb::str(object)));
  } else if (PyBool_Check(object.ptr())) {
    value.set_boolean(object.ptr() == Py_True);
  } else if (IsA(object, types.datetime)) {
    SetDateTime(object, value);
  } else if (IsA(object, types.date)) {
    value.set_date(Utf8Of(object.attr("isoformat")()));
  } else if (IsA(object, types.uuid)) {
    value.set_guid(Utf8Of(nb::str(object)));
  } else {
    return false;
  }
  return true;
}

nb::object Parse(nb::handle parser, std::string_view text) {
  return Checked(PyObject_CallFunctionObjArgs(parser.ptr(), StringOf(text).ptr(), nullptr));
}

nb::object ObjectOfBytes(v1::PackedColumn::Form form, std::string_view bytes) {
  constexpr size_t kSeventhDigit = 26;
  switch (form) {
    case v1::PackedColumn::FORM_TEXT:
    case v1::PackedColumn::FORM_LOCAL_TIME:
      return StringOf(bytes);
    case v1::PackedColumn::FORM_BLOB:
      return nb::bytes(bytes.data(), bytes.size());
    case v1::PackedColumn::FORM_DECIMAL:
      return Parse(types.decimal, bytes);
    case v1::PackedColumn::FORM_GUID:
      return Parse(types.uuid, absl::StripAsciiWhitespace(bytes));
    case v1::PackedColumn::FORM_DATE:
      return Parse(types.parse_date, bytes);
    case v1::PackedColumn::FORM_INSTANT:
      return Parse(bytes.size() > kSeventhDigit && bytes[kSeventhDigit] != '0'
                       ? types.parse_instant
                       : types.parse_datetime,
                   bytes);
    default:
      v1::Value value;
      SetPackedValue(form, 0, bytes, value);
      return ObjectOf(value);
  }
}

nb::object ObjectAt(const PackedReader::Column& column, int row) {
  if (column.IsNull(row)) return nb::none();
  if (!IsNumeric(column.form)) return ObjectOfBytes(column.form, column.BytesAt(row));
  const int64_t bits = column.BitsAt(row);
  return Checked(column.form == v1::PackedColumn::FORM_INTEGER
                     ? PyLong_FromLongLong(bits)
                     : PyFloat_FromDouble(std::bit_cast<double>(bits)));
}

}  // namespace

void ImportValueTypes() {
  const auto keep = [](nb::object object) { return object.release(); };
  const nb::module_ datetime = nb::module_::import_("datetime");
  const nb::module_ values = nb::module_::import_("inkwell.values");
  types = {.decimal = keep(nb::module_::import_("decimal").attr("Decimal")),
           .datetime = keep(datetime.attr("datetime")),
           .date = keep(datetime.attr("date")),
           .uuid = keep(nb::module_::import_("uuid").attr("UUID")),
           .parse_date = keep(datetime.attr("date").attr("fromisoformat")),
           .parse_datetime = keep(datetime.attr("datetime").attr("fromisoformat")),
           .parse_instant = keep(values.attr("parse_instant")),
           .adapt = keep(values.attr("adapt")),
           .adapters = keep(values.attr("adapters"))};
}

void SetValue(nb::handle object, v1::Value& value) {
  if (SetIfPlain(object, value)) return;
  const bool has_adapter = PyDict_Contains(types.adapters.ptr(), object.type().ptr()) == 1;
  if (!has_adapter && SetIfExact(object, value)) return;
  const nb::object adapted = types.adapt(object);
  if (SetIfPlain(adapted, value) || SetIfExact(adapted, value)) return;
  Raise(kBadBinding("a value of the type ", Utf8Of(nb::type_name(adapted.type())),
                    " cannot be stored; convert it, or call inkwell.register_adapter"));
}

nb::object ObjectOf(const v1::Value& value) {
  switch (value.kind_case()) {
    case v1::Value::kInteger:
      return nb::int_(value.integer());
    case v1::Value::kReal:
      return nb::float_(value.real());
    case v1::Value::kBoolean:
      return nb::bool_(value.boolean());
    case v1::Value::kText:
      return StringOf(value.text());
    case v1::Value::kBlob:
      return ObjectOfBytes(v1::PackedColumn::FORM_BLOB, value.blob());
    case v1::Value::kMalformedText:
      return ObjectOfBytes(v1::PackedColumn::FORM_BLOB, value.malformed_text());
    case v1::Value::kDecimal:
      return ObjectOfBytes(v1::PackedColumn::FORM_DECIMAL, value.decimal());
    case v1::Value::kGuid:
      return ObjectOfBytes(v1::PackedColumn::FORM_GUID, value.guid());
    case v1::Value::kDate:
      return ObjectOfBytes(v1::PackedColumn::FORM_DATE, value.date());
    case v1::Value::kInstant:
      return ObjectOfBytes(v1::PackedColumn::FORM_INSTANT, value.instant());
    case v1::Value::kLocalTime:
      return StringOf(value.local_time());
    case v1::Value::KIND_NOT_SET:
      return nb::ellipsis();
    case v1::Value::kNull:
      break;
  }
  return nb::none();
}

nb::object TuplesOf(const v1::PackedRows& rows) {
  const PackedReader reader = ValueOrRaise(PackedReader::Open(rows));
  nb::object list = Checked(PyList_New(reader.count()));
  for (int row = 0; row < reader.count(); ++row) {
    nb::object tuple = Checked(PyTuple_New(rows.columns_size()));
    for (int i = 0; const PackedReader::Column& column : reader.columns()) {
      PyTuple_SetItem(tuple.ptr(), i++, ObjectAt(column, row).release().ptr());
    }
    // It can be in no cycle, and the collector would otherwise visit every row of a large result.
    if (PyObject_GC_IsTracked(tuple.ptr()) != 0) PyObject_GC_UnTrack(tuple.ptr());
    PyList_SetItem(list.ptr(), row, tuple.release().ptr());
  }
  return list;
}

}  // namespace inkwell::python
