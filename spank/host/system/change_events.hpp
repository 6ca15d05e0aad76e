// Tells, through inotify, that no watched path has changed. That is far cheaper than to ask another
// thread for a stat(2) of each.
#pragma once

#include <string>

namespace spolicy {

class ChangeEvents {
 public:
  ChangeEvents();
  ChangeEvents(const ChangeEvents&) = delete;
  ChangeEvents& operator=(const ChangeEvents&) = delete;
  ~ChangeEvents();

  // False if a change could go unseen: the file is missing, or another host may write it.
  [[nodiscard]] bool watch(const std::string& path) const;

  // Whether there has been an event since the last call. It never waits for a file system.
  [[nodiscard]] bool take_any() const;

 private:
  int descriptor_;
};

}  // namespace spolicy
