#include "spank/host/system/write_events.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>

namespace spolicy {

WriteEvents::WriteEvents() : descriptor_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {}

WriteEvents::~WriteEvents() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::optional<WriteEvents::Place> WriteEvents::watch(const std::string& path) const {
  std::array<char, PATH_MAX> resolved{};
  const std::string real =
      realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : path;
  const std::size_t name = real.rfind('/') + 1;
  const int folder = inotify_add_watch(descriptor_, real.substr(0, name).c_str(),
                                       IN_MODIFY | IN_CLOSE_WRITE | IN_MOVED_TO | IN_EXCL_UNLINK);
  if (folder < 0) return std::nullopt;
  return Place{folder, real.substr(name)};
}

std::optional<std::vector<WriteEvents::Event>> WriteEvents::take() const {
  std::vector<Event> events;
  bool dropped = false;
  std::vector<char> buffer(std::size_t{1} << 14);
  for (ssize_t size = 0; (size = read(descriptor_, buffer.data(), buffer.size())) > 0;) {
    for (const char* next = buffer.data(); next < buffer.data() + size;) {
      inotify_event event{};
      std::memcpy(&event, next, sizeof event);
      const char* name = next + sizeof event;
      next = name + event.len;
      dropped = dropped || (event.mask & IN_Q_OVERFLOW) != 0;
      if (event.len == 0) continue;
      const Kind finished = (event.mask & IN_MOVED_TO) != 0 ? Kind::renamed_to : Kind::closed;
      events.push_back(
          {{event.wd, name}, (event.mask & IN_MODIFY) != 0 ? Kind::written : finished});
    }
  }
  if (dropped) return std::nullopt;
  return events;
}

}  // namespace spolicy
