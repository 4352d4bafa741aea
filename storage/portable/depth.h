// How many levels of arrays and objects a document may nest.
#pragma once

#include <cstddef>

namespace inkwell::storage {

// .NET's limit for any JSON text: a payload, or a whole intent.
inline constexpr size_t kMaxPayloadDepth = 64;
// A written value lies inside the intent, its list of writes and the write.
inline constexpr size_t kMaxPortableDepth = kMaxPayloadDepth - 3;
// Each level becomes a node and its `$value`; the portable value and the leaf add one each.
inline constexpr size_t kMaxPlainDepth = (kMaxPortableDepth - 2) / 2;

}  // namespace inkwell::storage
