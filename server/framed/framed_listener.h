#pragma once

#include <vector>

#include "server/framed/framed_loop.h"

namespace inkwell::server {

// Accepts the connections of one framed socket on the first of `loops`, and gives them to the loops
// in turn. It goes when that loop stops, which must be before the others do.
void AcceptFramedCalls(Descriptor socket, std::vector<FramedLoop*> loops, size_t max_connections);

}  // namespace inkwell::server
