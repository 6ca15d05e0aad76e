#include "spank/host/system/watched_files.hpp"

#include <sys/stat.h>

#include <algorithm>

namespace spolicy {

std::optional<WatchedFiles::FileState> WatchedFiles::state_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  const auto changed = std::chrono::seconds(status.st_ctim.tv_sec) +
                       std::chrono::nanoseconds(status.st_ctim.tv_nsec);
  return FileState{status.st_dev, status.st_ino, status.st_size, Clock::time_point(changed)};
}

void WatchedFiles::watch(std::string path) {
  constexpr std::chrono::seconds coarsest_tick{1};
  const auto state = state_of(path);
  const auto now = Clock::now();
  if (state && std::chrono::abs(now - state->changed) < coarsest_tick) {
    reread_at_ = now + coarsest_tick;
  }
  files_.emplace_back(std::move(path), state);
}

bool WatchedFiles::edited() const {
  return std::ranges::any_of(files_,
                             [](const auto& file) { return state_of(file.first) != file.second; });
}

}  // namespace spolicy
