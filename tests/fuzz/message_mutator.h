// Random changes to a protobuf message that leave it a message.
#pragma once

#include <google/protobuf/message.h>

#include <cstdint>
#include <vector>

namespace inkwell::fuzz {

// `root` and every message in it.
std::vector<google::protobuf::Message*> AllMessages(google::protobuf::Message& root);

// Changes one field, at any depth. Most new values are taken from `donor`.
void MutateMessage(google::protobuf::Message& root, google::protobuf::Message& donor,
                   uint32_t seed);

}  // namespace inkwell::fuzz
