#include "spank/host/system/file_state.hpp"

#include <sys/stat.h>

#include <algorithm>

namespace spolicy {

std::optional<FileState> state_of_file(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  const auto time_of = [](timespec time) {
    // The clock counts nanoseconds, and anyone can give a file a time beyond its range.
    constexpr std::int64_t latest = std::int64_t{1} << 33;
    return FileState::Clock::time_point(
        std::chrono::seconds(std::clamp<std::int64_t>(time.tv_sec, 0, latest)) +
        std::chrono::nanoseconds(time.tv_nsec));
  };
  return FileState{
      status.st_dev,           status.st_ino,           static_cast<std::uint64_t>(status.st_size),
      S_ISDIR(status.st_mode), time_of(status.st_ctim), time_of(status.st_mtim)};
}

}  // namespace spolicy
