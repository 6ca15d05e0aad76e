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
  // Call it before reading the file, so that no edit falls in between. It need not exist.
  void watch(std::string path);
  [[nodiscard]] bool edited() const;
  // Two edits within one tick of the file system's clock may look like one, so files that were
  // fresh when they were read are due to be read once more.
  [[nodiscard]] bool due_again() const { return settles_ && Clock::now() >= *settles_; }

 private:
  using Clock = std::chrono::system_clock;
  struct Stamp {
    std::uint64_t device;
    std::uint64_t inode;
    std::int64_t size;
    Clock::time_point touched;
    friend bool operator==(const Stamp&, const Stamp&) = default;
  };
  static std::optional<Stamp> stamp_of(const std::string& path);

  std::vector<std::pair<std::string, std::optional<Stamp>>> files_;
  std::optional<Clock::time_point> settles_;
};

}  // namespace spolicy
