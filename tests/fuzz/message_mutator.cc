#include "tests/fuzz/message_mutator.h"

#include <absl/strings/str_cat.h>
#include <google/protobuf/text_format.h>

#include <random>
#include <string>

namespace inkwell::fuzz {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

class Mutator {
 public:
  Mutator(Message& donor, uint32_t seed) : donors_(AllMessages(donor)), random_(seed) {}

  void Change(Message& root) {
    std::vector<Message*> messages = AllMessages(root);
    std::erase_if(messages,
                  [](Message* each) { return each->GetDescriptor()->field_count() == 0; });
    Message& message = *Pick(messages);
    const Reflection& reflection = *message.GetReflection();
    const FieldDescriptor* field =
        message.GetDescriptor()->field(Below(message.GetDescriptor()->field_count()));
    if (Below(8) == 0) {
      reflection.ClearField(&message, field);
      return;
    }
    if (field->message_type() == nullptr) {
      // It adds to a repeated field. A number that the field cannot hold changes nothing.
      std::ignore = google::protobuf::TextFormat::ParseFieldValueFromString(AnyScalar(*field),
                                                                            field, &message);
    } else {
      Graft(field->is_repeated() ? *reflection.AddMessage(&message, field)
                                 : *reflection.MutableMessage(&message, field));
    }
    if (!field->is_repeated()) return;
    const int size = reflection.FieldSize(message, field);
    if (size == 0) return;
    reflection.SwapElements(&message, field, Below(size), size - 1);
    if (Below(2) == 0) reflection.RemoveLast(&message, field);
  }

 private:
  int Below(size_t bound) { return static_cast<int>(random_() % bound); }
  template <typename T>
  T Pick(const std::vector<T>& choices) {
    return choices[Below(choices.size())];
  }

  void Graft(Message& message) {
    std::vector<Message*> alike = donors_;
    std::erase_if(alike, [&](const Message* donor) {
      return donor->GetDescriptor() != message.GetDescriptor();
    });
    if (!alike.empty()) message.CopyFrom(*Pick(alike));
  }

  // In the text format.
  std::string AnyScalar(const FieldDescriptor& field) {
    switch (field.cpp_type()) {
      case FieldDescriptor::CPPTYPE_STRING:
        return AnyString();
      case FieldDescriptor::CPPTYPE_BOOL:
        return absl::StrCat(Below(2));
      case FieldDescriptor::CPPTYPE_ENUM:
        return absl::StrCat(Below(field.enum_type()->value_count() + 1));
      default:
        return Pick<std::string>({"0", "1", "2", "7", "2147483648", "4294967295"});
    }
  }

  std::string AnyString() {
    const Message& donor = *Pick(donors_);
    std::vector<const FieldDescriptor*> fields;
    donor.GetReflection()->ListFields(donor, &fields);
    std::erase_if(fields, [](const FieldDescriptor* field) {
      return field->type() != FieldDescriptor::TYPE_STRING || field->is_repeated();
    });
    if (fields.empty() && Below(4) != 0) return AnyString();
    const std::string odd =
        Pick<std::string>({"", "1", "t1", "c0", "ID", "rowid", "select", "?", "$a", "a b", "'",
                           "\\\"", "`", "]", ";--", "\\0", "\\n", "\\303\\251"});
    std::string text;
    if (!fields.empty()) {
      google::protobuf::TextFormat::PrintFieldValueToString(donor, Pick(fields), -1, &text);
      if (Below(4) != 0) return text;
    }
    return absl::StrCat(text, "\"", odd, "\"");
  }

  const std::vector<Message*> donors_;
  std::mt19937 random_;
};

}  // namespace

std::vector<Message*> AllMessages(Message& root) {
  std::vector<Message*> messages = {&root};
  for (size_t next = 0; next < messages.size(); ++next) {
    Message* const message = messages[next];
    const Reflection& reflection = *message->GetReflection();
    std::vector<const FieldDescriptor*> fields;
    reflection.ListFields(*message, &fields);
    for (const FieldDescriptor* field : fields) {
      if (field->message_type() == nullptr) continue;
      if (!field->is_repeated()) {
        messages.push_back(reflection.MutableMessage(message, field));
        continue;
      }
      for (int i = 0; i < reflection.FieldSize(*message, field); ++i) {
        messages.push_back(reflection.MutableRepeatedMessage(message, field, i));
      }
    }
  }
  return messages;
}

void MutateMessage(Message& root, Message& donor, uint32_t seed) {
  Mutator(donor, seed).Change(root);
}

}  // namespace inkwell::fuzz
