#include "client/python/native/messages.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <string>

#include "client/python/native/values.h"

namespace inkwell::python {
namespace {

using google::protobuf::DownCastMessage;
using google::protobuf::EnumDescriptor;
using google::protobuf::EnumValueDescriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// The prefix is what stands before UNSPECIFIED in the first name.
std::string ShortName(const EnumValueDescriptor& member) {
  const size_t prefix = member.type()->value(0)->name().rfind('_') + 1;
  return absl::AsciiStrToLower(member.name().substr(prefix));
}

int NumberOfMember(const EnumDescriptor& type, std::string_view name) {
  std::string known;
  for (int i = 1; i < type.value_count(); ++i) {
    const std::string member = ShortName(*type.value(i));
    if (member == name) return type.value(i)->number();
    absl::StrAppend(&known, i > 1 ? ", " : "", member);
  }
  Raise(kBadRequest("'", name, "' is not one of ", known));
}

std::string BytesOf(nb::handle object, const FieldDescriptor& field) {
  if (field.type() == FieldDescriptor::TYPE_STRING || nb::isinstance<nb::str>(object)) {
    return std::string(Utf8Of(nb::cast<nb::str>(object)));
  }
  const auto bytes = nb::cast<nb::bytes>(object);
  return {bytes.c_str(), bytes.size()};
}

// Sets the field, or adds to it. No request has a repeated number.
void Put(nb::handle object, const FieldDescriptor& field, Message& message) {
  const auto& fields = *message.GetReflection();
  const bool adds = field.is_repeated();
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return SetMessage(object, adds ? *fields.AddMessage(&message, &field)
                                     : *fields.MutableMessage(&message, &field));
    case FieldDescriptor::CPPTYPE_STRING:
      return adds ? fields.AddString(&message, &field, BytesOf(object, field))
                  : fields.SetString(&message, &field, BytesOf(object, field));
    case FieldDescriptor::CPPTYPE_ENUM:
      return fields.SetEnumValue(&message, &field,
                                 NumberOfMember(*field.enum_type(), Utf8Of(nb::str(object))));
    case FieldDescriptor::CPPTYPE_BOOL:
      return fields.SetBool(&message, &field, nb::cast<bool>(object));
    case FieldDescriptor::CPPTYPE_INT32:
      return fields.SetInt32(&message, &field, nb::cast<int32_t>(object));
    case FieldDescriptor::CPPTYPE_UINT32:
      return fields.SetUInt32(&message, &field, nb::cast<uint32_t>(object));
    case FieldDescriptor::CPPTYPE_INT64:
      return fields.SetInt64(&message, &field, nb::cast<int64_t>(object));
    case FieldDescriptor::CPPTYPE_UINT64:
      return fields.SetUInt64(&message, &field, nb::cast<uint64_t>(object));
    default:
      throw nb::cast_error();
  }
}

void SetField(nb::handle object, const FieldDescriptor& field, Message& message) {
  if (!field.is_repeated()) {
    if (object.is_none() && field.message_type() != v1::Value::descriptor()) return;
    return Put(object, field, message);
  }
  if (object.is_none()) return;
  if (nb::isinstance<nb::str>(object) || !nb::isinstance<nb::iterable>(object)) {
    throw nb::cast_error();
  }
  if (!field.is_map()) {
    for (const nb::handle element : object) Put(element, field, message);
    return;
  }
  for (const auto [key, value] : nb::cast<nb::dict>(object)) {
    Message& entry = *message.GetReflection()->AddMessage(&message, &field);
    Put(key, *field.message_type()->map_key(), entry);
    Put(value, *field.message_type()->map_value(), entry);
  }
}

// `index` is ignored unless the field is repeated.
nb::object Get(const Message& message, const FieldDescriptor& field, int index = 0) {
  const auto& fields = *message.GetReflection();
  const bool many = field.is_repeated();
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return FieldsOf(many ? fields.GetRepeatedMessage(message, &field, index)
                           : fields.GetMessage(message, &field));
    case FieldDescriptor::CPPTYPE_STRING: {
      const std::string text = many ? fields.GetRepeatedString(message, &field, index)
                                    : fields.GetString(message, &field);
      if (field.type() == FieldDescriptor::TYPE_STRING) return StringOf(text);
      return nb::bytes(text.data(), text.size());
    }
    case FieldDescriptor::CPPTYPE_ENUM:
      return StringOf(ShortName(*fields.GetEnum(message, &field)));
    case FieldDescriptor::CPPTYPE_BOOL:
      return nb::bool_(fields.GetBool(message, &field));
    case FieldDescriptor::CPPTYPE_INT32:
      return nb::int_(fields.GetInt32(message, &field));
    case FieldDescriptor::CPPTYPE_UINT32:
      return nb::int_(fields.GetUInt32(message, &field));
    case FieldDescriptor::CPPTYPE_INT64:
      return nb::int_(fields.GetInt64(message, &field));
    case FieldDescriptor::CPPTYPE_UINT64:
      return nb::int_(fields.GetUInt64(message, &field));
    default:
      return nb::none();
  }
}

nb::object GetField(const Message& message, const FieldDescriptor& field) {
  const auto& fields = *message.GetReflection();
  if (!field.is_repeated()) {
    return field.has_presence() && !fields.HasField(message, &field) ? nb::none()
                                                                     : Get(message, field);
  }
  const int count = fields.FieldSize(message, &field);
  if (!field.is_map()) {
    nb::list elements;
    for (int i = 0; i < count; ++i) elements.append(Get(message, field, i));
    return elements;
  }
  nb::dict entries;
  for (int i = 0; i < count; ++i) {
    const Message& entry = fields.GetRepeatedMessage(message, &field, i);
    entries[Get(entry, *field.message_type()->map_key())] =
        Get(entry, *field.message_type()->map_value());
  }
  return entries;
}

}  // namespace

void SetMessage(nb::handle fields, Message& message) {
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  if (&type == v1::Value::descriptor())
    return SetValue(fields, DownCastMessage<v1::Value>(message));
  if (&type == v1::Row::descriptor()) return SetField(fields, *type.field(0), message);
  for (const auto [name, object] : nb::cast<nb::dict>(fields)) {
    const FieldDescriptor* const field = type.FindFieldByName(Utf8Of(name));
    if (field == nullptr) Raise(kBadRequest(type.name(), " has no field '", Utf8Of(name), "'"));
    try {
      SetField(object, *field, message);
    } catch (const nb::cast_error&) {
      Raise(kBadRequest(type.name(), ".", field->name(), " cannot be set from this ",
                        Utf8Of(nb::type_name(object.type()))));
    }
  }
}

nb::object FieldsOf(const Message& message) {
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  if (&type == v1::Value::descriptor()) return ObjectOf(DownCastMessage<v1::Value>(message));
  if (&type == v1::Row::descriptor()) return nb::tuple(GetField(message, *type.field(0)));
  if (&type == v1::PackedRows::descriptor()) {
    return TuplesOf(DownCastMessage<v1::PackedRows>(message));
  }
  nb::dict fields;
  for (int i = 0; i < type.field_count(); ++i) {
    fields[StringOf(type.field(i)->name())] = GetField(message, *type.field(i));
  }
  return fields;
}

}  // namespace inkwell::python
