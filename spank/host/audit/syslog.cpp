#include "spank/host/audit/syslog.hpp"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <syslog.h>
#include <unistd.h>

#include <string>

namespace spolicy {

bool send_to_syslog(Severity severity, std::string_view line, std::string_view socket_path) {
  // The daemon adds the time and the host.
  const int priority = LOG_USER | (severity == Severity::error ? LOG_ERR : LOG_INFO);
  const std::string message = fmt::format("<{}>{}[{}]: {}", priority, syslog_tag, getpid(), line);

  sockaddr_un address{.sun_family = AF_UNIX};
  socket_path.copy(&address.sun_path[0], sizeof address.sun_path - 1);
  const int descriptor = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (descriptor < 0) return false;
  const ssize_t sent = sendto(descriptor, message.data(), message.size(), MSG_NOSIGNAL,
                              reinterpret_cast<const sockaddr*>(&address), sizeof address);
  close(descriptor);
  return sent >= 0;
}

}  // namespace spolicy
