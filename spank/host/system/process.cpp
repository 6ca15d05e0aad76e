#include "spank/host/system/process.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace spolicy {

Environment process_environment() {
  char** end = environ;
  while (end != nullptr && *end != nullptr) ++end;
  return {{environ, end}};
}

std::optional<std::size_t> terminal_width(int descriptor) {
  constexpr unsigned narrowest = 50;
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || size.ws_col < narrowest) return std::nullopt;
  return size.ws_col;
}

bool wants_colour(int descriptor) {
  const char* no_colour = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return (no_colour == nullptr || *no_colour == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb") && isatty(descriptor) == 1;
}

}  // namespace spolicy
