#include "spank/host/system/watched_files.hpp"

#include <sys/stat.h>

#include <algorithm>

namespace spolicy {

std::optional<WatchedFiles::Stamp> WatchedFiles::stamp_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  const auto touched = std::chrono::seconds(status.st_ctim.tv_sec) +
                       std::chrono::nanoseconds(status.st_ctim.tv_nsec);
  return Stamp{status.st_dev, status.st_ino, status.st_size, Clock::time_point(touched)};
}

void WatchedFiles::watch(std::string path) {
  constexpr std::chrono::seconds coarsest_tick{1};
  const auto stamp = stamp_of(path);
  const auto now = Clock::now();
  if (stamp && std::chrono::abs(now - stamp->touched) < coarsest_tick) {
    settles_ = now + coarsest_tick;
  }
  files_.emplace_back(std::move(path), stamp);
}

bool WatchedFiles::edited() const {
  return std::ranges::any_of(files_,
                             [](const auto& file) { return stamp_of(file.first) != file.second; });
}

}  // namespace spolicy
