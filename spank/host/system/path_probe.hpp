// Looks at paths for the lints, without waiting on a file system that hangs.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>

#include "parser/model/path_state.hpp"

namespace spolicy {

class PathProbe {
 public:
  // Nothing if the file system fails, or once all calls together have waited for the limit.
  std::optional<PathState> state_of(const std::string& absolute_path);

 private:
  [[nodiscard]] std::optional<PathState> ask_child(const std::string& path) const;

  // With the time to start and end the child, a submission waits for less than 100 ms.
  std::chrono::steady_clock::duration time_left_ = std::chrono::milliseconds(90);
  std::map<std::string, std::optional<PathState>> known_;
};

}  // namespace spolicy
