// What stat(2) tells about changes to a file.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace spolicy {

struct FileState {
  using Clock = std::chrono::system_clock;
  std::uint64_t device;
  std::uint64_t inode;
  std::uint64_t size;
  bool is_folder;
  Clock::time_point changed;
  Clock::time_point written;

  // A file server's clock may be ahead of this host's.
  [[nodiscard]] bool written_within(std::chrono::seconds time) const {
    return written > Clock::now() - time && written < Clock::now() + time;
  }
  friend bool operator==(const FileState&, const FileState&) = default;
};

// Nothing if there is no such file.
std::optional<FileState> state_of_file(const std::string& path);

}  // namespace spolicy
