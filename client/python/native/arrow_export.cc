#include "client/python/native/arrow_export.h"

#include <array>
#include <deque>
#include <vector>

#include "client/python/native/arrow.h"

namespace inkwell::python {
namespace {

using SharedTable = std::shared_ptr<const ArrowTable>;

// What one exported structure points to. A consumer may move a child away and release it later.
template <typename Structure>
struct Holdings {
  static Holdings& Give(Structure& structure, SharedTable table) {
    auto* const holdings = new Holdings{std::move(table)};
    structure = {};
    structure.owner = holdings;
    structure.release = [](Structure* released) {
      delete static_cast<Holdings*>(released->owner);
      released->release = nullptr;
    };
    return *holdings;
  }

  Structure& AddChild(Structure& parent) {
    child_pointers.push_back(&children.emplace_back());
    parent.children = child_pointers.data();
    ++parent.child_count;
    return children.back();
  }

  SharedTable table;
  std::deque<arrow::Owned<Structure>> children;
  std::vector<Structure*> child_pointers;
  std::array<const void*, 3> buffers{};
  size_t next_chunk = 0;  // Of a stream.
};

Holdings<arrow::Stream>& HoldingsOf(arrow::Stream* stream) {
  return *static_cast<Holdings<arrow::Stream>*>(stream->owner);
}

int GetSchema(arrow::Stream* stream, arrow::Schema* schema) {
  const SharedTable& table = HoldingsOf(stream).table;
  auto& holdings = Holdings<arrow::Schema>::Give(*schema, table);
  schema->format = "+s";
  schema->name = "";
  for (const ArrowTable::Column& column : table->columns) {
    arrow::Schema& child = holdings.AddChild(*schema);
    Holdings<arrow::Schema>::Give(child, table);
    child.format = column.format.c_str();
    child.name = column.name.c_str();
    child.flags = arrow::kNullable;
  }
  return 0;
}

int GetNext(arrow::Stream* stream, arrow::Array* array) {
  const SharedTable& table = HoldingsOf(stream).table;
  *array = {};
  if (HoldingsOf(stream).next_chunk == table->chunk_rows.size()) return 0;
  const size_t index = HoldingsOf(stream).next_chunk++;
  auto& holdings = Holdings<arrow::Array>::Give(*array, table);
  array->length = table->chunk_rows[index];
  array->buffer_count = 1;
  array->buffers = holdings.buffers.data();
  for (const ArrowTable::Column& column : table->columns) {
    const ArrowTable::Chunk& chunk = column.chunks[index];
    arrow::Array& child = holdings.AddChild(*array);
    child.buffers = Holdings<arrow::Array>::Give(child, table).buffers.data();
    child.length = array->length;
    child.null_count = chunk.validity.empty() ? 0 : -1;
    child.buffers[child.buffer_count++] = chunk.validity.empty() ? nullptr : chunk.validity.data();
    if (!chunk.offsets.empty()) child.buffers[child.buffer_count++] = chunk.offsets.data();
    child.buffers[child.buffer_count++] = chunk.data.data();
  }
  return 0;
}

}  // namespace

nb::capsule ExportArrowStream(std::shared_ptr<const ArrowTable> table) {
  auto* const stream = new arrow::Owned<arrow::Stream>;
  Holdings<arrow::Stream>::Give(*stream, std::move(table));
  stream->get_schema = GetSchema;
  stream->get_next = GetNext;
  stream->get_last_error = [](arrow::Stream*) -> const char* { return nullptr; };
  return {stream, arrow::kStreamCapsule,
          [](void* owned) noexcept { delete static_cast<arrow::Owned<arrow::Stream>*>(owned); }};
}

}  // namespace inkwell::python
