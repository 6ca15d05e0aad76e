// Sends a line to the syslog daemon, or drops it.
#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

namespace spolicy {

inline constexpr std::string_view syslog_tag = "site-policy";
inline constexpr std::string_view syslog_socket = "/dev/log";

enum class Severity : std::uint8_t { info, error };

// Unlike syslog(3), it does not wait for long if the daemon is stuck, and it leaves the host
// program's own openlog settings alone.
class Syslog {
 public:
  explicit Syslog(std::chrono::milliseconds longest_wait = {});
  Syslog(const Syslog&) = delete;
  Syslog& operator=(const Syslog&) = delete;
  ~Syslog();

  // The line is dropped if the daemon does not take it in time.
  void send(Severity severity, std::string_view line) const;

 private:
  int socket_;
};

}  // namespace spolicy
