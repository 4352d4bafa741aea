// The nodes of a portable value: {"$kind":K,"$value":V}.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include <cstdint>
#include <string_view>

#include "storage/portable/json_tree.h"
#include "storage/portable/json_writer.h"
#include "storage/portable/number.h"

namespace inkwell::storage {

// `kind` is "null" or "undefined".
void WriteEmptyNode(std::string_view kind, JsonWriter& out);
void WriteBoolNode(bool value, JsonWriter& out);
void WriteInt64Node(int64_t value, JsonWriter& out);
void WriteDoubleNode(double value, JsonWriter& out);
void WriteBytesNode(std::string_view base64, JsonWriter& out);
void WriteTextNode(std::string_view kind, std::string_view text, JsonWriter& out);

// Writes an int64 node if the number is one, and otherwise a decimal node. Returns false, having
// written nothing, if no decimal holds it.
bool WriteDecimalNode(const ExactNumber& number, JsonWriter& out);

// An array or object node, in which `write_child` turns each child of `container` into a node.
absl::Status WriteContainerNode(JsonValue container,
                                absl::FunctionRef<absl::Status(JsonValue, JsonWriter&)> write_child,
                                JsonWriter& out);

// Checks a parsed node and writes it in its normal form.
absl::Status WriteNode(JsonValue node, JsonWriter& out);

}  // namespace inkwell::storage
