#pragma once

#include <span>

#include "server/calls/method.h"

namespace inkwell::server {

// Every RPC that the daemon serves.
std::span<const Method> AllMethods();

}  // namespace inkwell::server
