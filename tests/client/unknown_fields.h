// What a newer peer may send.
#pragma once

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/unknown_field_set.h>

#include <random>
#include <string>

namespace inkwell::test {

// Adds a field of any wire type.
inline void AddRandomField(int number, std::mt19937& random,
                           google::protobuf::UnknownFieldSet& fields) {
  const uint64_t value = (uint64_t{random()} << 32 | random()) >> random() % 64;
  switch (random() % 5) {
    case 0:
      return fields.AddVarint(number, value);
    case 1:
      return fields.AddFixed32(number, value);
    case 2:
      return fields.AddFixed64(number, value);
    case 3:
      return fields.AddLengthDelimited(number, std::string(value % 200, '\x12'));
    default:
      return AddRandomField(1 + static_cast<int>(value % 3), random, *fields.AddGroup(number));
  }
}

// Up to three serialised fields whose numbers `type` does not have.
inline std::string UnknownFields(const google::protobuf::Descriptor& type, std::mt19937& random) {
  google::protobuf::UnknownFieldSet fields;
  for (size_t left = random() % 4; left > 0; --left) {
    const int number = 1 + static_cast<int>(random() % (random() % 2 == 0 ? 20 : (1 << 29) - 1));
    if (type.FindFieldByNumber(number) == nullptr) AddRandomField(number, random, fields);
  }
  std::string bytes;
  (void)fields.SerializeToString(&bytes);
  return bytes;
}

// `bytes`, a message of `type`, with unknown fields around each of its fields at every depth.
inline std::string WithUnknownFields(const std::string& bytes,
                                     const google::protobuf::Descriptor& type,
                                     std::mt19937& random) {
  google::protobuf::UnknownFieldSet fields;
  (void)fields.ParseFromString(bytes);
  std::string widened = UnknownFields(type, random);
  for (int i = 0; i < fields.field_count(); ++i) {
    const google::protobuf::UnknownField& field = fields.field(i);
    const auto* const inner = type.FindFieldByNumber(field.number())->message_type();
    google::protobuf::UnknownFieldSet one;
    if (inner == nullptr || inner->options().map_entry()) {
      one.AddField(field);
    } else {
      one.AddLengthDelimited(
          field.number(), WithUnknownFields(std::string(field.length_delimited()), *inner, random));
    }
    std::string piece;
    (void)one.SerializeToString(&piece);
    widened += piece + UnknownFields(type, random);
  }
  return widened;
}

}  // namespace inkwell::test
