// An entity's table, in the layout of the .NET adapter.
#pragma once

#include <absl/status/status.h>

#include <array>
#include <string_view>

#include "inkwell/v1/schema.pb.h"
#include "storage/entities/mapping.h"
#include "storage/sqlite/connection.h"

namespace inkwell::storage {

// The columns that follow the fields.
enum ReservedColumn { kVersionColumn, kTokenColumn, kGraphColumn, kShapeColumn };
inline constexpr std::array<std::string_view, 4> kReservedColumns = {
    "__cohesive_version", "__cohesive_token", "__cohesive_graph", "__cohesive_shape"};

// The migration that creates the table. On Windows, .NET ends the lines of the fields with "\r\n".
v1::Migration InitialMigration(const Mapping& mapping, std::string_view field_line_end = "\n");

// A row is the fields and then the reserved columns.
//
//   upsert, insert      take a row
//   update              takes a row and the expected token
//   erase               takes the id, partition, graph, shape and the expected token or NULL
//   stamp               takes the id and partition; gives the graph and shape
//   get, get_anywhere   take the id, and the first also the partition; give rows
//   list                takes the id to start after and the partition, or ""; gives rows
//
// A write changes nothing if its condition fails or the row has another graph or shape.
// The statement that lets an id be found without its partition.
std::string IndexOfIds(const Mapping& mapping);

Mapping::Sql StatementsFor(const Mapping& mapping);

// Fails with kSchemaDiffers unless the live table has just the mapping's columns, in any order, and
// its key.
absl::Status CheckLayout(Connection& connection, const Mapping& mapping);

}  // namespace inkwell::storage
