#include "spank/host/audit/syslog.hpp"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <syslog.h>
#include <unistd.h>

#include <string>

#include <tuple>

namespace spolicy {

Syslog::Syslog(std::chrono::milliseconds longest_wait)
    : socket_(socket(
          AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | (longest_wait.count() > 0 ? 0 : SOCK_NONBLOCK), 0)) {
  // If one of these calls fails, so does each send().
  constexpr long thousand = 1000;
  const timeval wait{longest_wait.count() / thousand, longest_wait.count() % thousand * thousand};
  setsockopt(socket_, SOL_SOCKET, SO_SNDTIMEO, &wait, sizeof wait);
  sockaddr_un address{.sun_family = AF_UNIX};
  syslog_socket.copy(&address.sun_path[0], sizeof address.sun_path - 1);
  std::ignore = connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

Syslog::~Syslog() {
  if (socket_ >= 0) close(socket_);
}

void Syslog::send(Severity severity, std::string_view line) const {
  // The daemon adds the time and the host.
  const int priority = LOG_USER | (severity == Severity::error ? LOG_ERR : LOG_INFO);
  const std::string message =
      fmt::format("<{}>{}[{}]: ", priority, syslog_tag, getpid()).append(line);
  ::send(socket_, message.data(), message.size(), MSG_NOSIGNAL);
}

}  // namespace spolicy
