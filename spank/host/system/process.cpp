#include "spank/host/system/process.hpp"

#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace spolicy {

Environment process_environment() {
  char** end = environ;
  while (end != nullptr && *end != nullptr) ++end;
  return {{environ, end}};
}

bool wants_colour(int descriptor) {
  const char* no_colour = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return (no_colour == nullptr || *no_colour == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb") && isatty(descriptor) == 1;
}

}  // namespace spolicy
