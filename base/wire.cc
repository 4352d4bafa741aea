#include "base/wire.h"

#include <vector>

namespace inkwell::wire::internal {

size_t RestOfGroup(std::string_view bytes, int number) {
  constexpr size_t kMaxDepth = 100;  // As in protobuf.
  std::string_view rest = bytes;
  for (std::vector<int> open = {number}; !open.empty();) {
    Field field;
    if (open.size() > kMaxDepth || !TakeTagAndValue(rest, field)) return 0;
    if (field.type() == kStartGroup) open.push_back(field.number());
    if (field.type() != kEndGroup) continue;
    if (field.number() != open.back()) return 0;
    open.pop_back();
  }
  return bytes.size() - rest.size();
}

}  // namespace inkwell::wire::internal
