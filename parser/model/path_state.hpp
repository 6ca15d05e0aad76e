// What is at a path, as the submitting user sees it.
#pragma once

#include <cstddef>

namespace spolicy {

// The flags are those of the path itself or, if that is missing, of the nearest parent that exists.
struct PathState {
  std::size_t missing_names = 0;  // 2 for /home/ada/logs/run.out if /home/ada has no "logs".
  bool is_folder = false;
  bool is_readable = false;  // For a folder: the user can enter it.
  bool is_writable = false;
};

}  // namespace spolicy
