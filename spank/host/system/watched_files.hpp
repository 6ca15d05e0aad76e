// Tells when files have changed since they were read.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace spolicy {

class WatchedFiles {
 public:
  // Call it before reading the file, so that no edit is missed. The file need not exist.
  void watch(std::string path);
  [[nodiscard]] bool edited() const;
  // Two edits within one tick of the file system's clock can have the same timestamp. So a file
  // that had just changed when it was read must be read once more, a tick later.
  [[nodiscard]] bool needs_rereading() const { return reread_at_ && Clock::now() >= *reread_at_; }

 private:
  using Clock = std::chrono::system_clock;
  struct FileState {
    std::uint64_t device;
    std::uint64_t inode;
    std::int64_t size;
    Clock::time_point changed;
    friend bool operator==(const FileState&, const FileState&) = default;
  };
  static std::optional<FileState> state_of(const std::string& path);

  std::vector<std::pair<std::string, std::optional<FileState>>> files_;
  std::optional<Clock::time_point> reread_at_;
};

}  // namespace spolicy
