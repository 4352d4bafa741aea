#pragma once

#include "server/hrana/request.h"
#include "server/http/connection.h"
#include "server/http/streams.h"

namespace inkwell::server::http {

// Answers a POST of a pipeline or a cursor.
Async<> ServeHrana(Connection& connection, Streams& streams, hrana::Body::Form form);

}  // namespace inkwell::server::http
