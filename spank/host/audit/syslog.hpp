// Sends a line to the syslog daemon, or drops it.
#pragma once

#include <cstdint>
#include <string_view>

namespace spolicy {

inline constexpr std::string_view syslog_tag = "site-policy";
inline constexpr std::string_view syslog_socket = "/dev/log";

enum class Severity : std::uint8_t { info, error };

// Whether the daemon took it. Unlike syslog(3), it does not wait for a daemon that is stuck, and
// leaves the host program's own openlog settings alone.
bool send_to_syslog(Severity severity, std::string_view line,
                    std::string_view socket_path = syslog_socket);

}  // namespace spolicy
