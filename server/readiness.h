#pragma once

#include <string_view>

namespace inkwell::server {

// Sends a state such as "READY=1" to the service manager at $NOTIFY_SOCKET, if that is set.
// A failure is logged, and the daemon goes on.
void NotifyServiceManager(std::string_view state);

// Tells a service manager that has set $WATCHDOG_USEC not to restart the daemon yet.
void FeedWatchdog();

}  // namespace inkwell::server
