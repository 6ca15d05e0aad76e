#include "spank/host/system/change_events.hpp"

#include <linux/magic.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>

namespace spolicy {
namespace {

bool is_on_local_file_system(const std::filesystem::path& path) {
  constexpr auto local = std::to_array<std::uint32_t>(
      {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, TMPFS_MAGIC, OVERLAYFS_SUPER_MAGIC});
  struct statfs status {};
  return statfs(path.c_str(), &status) == 0 &&
         std::ranges::count(local, static_cast<std::uint32_t>(status.f_type)) > 0;
}

}  // namespace

ChangeEvents::ChangeEvents() : descriptor_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {}

ChangeEvents::~ChangeEvents() {
  if (descriptor_ >= 0) close(descriptor_);
}

// A folder or a link on the way to the file may be replaced too.
bool ChangeEvents::watch(const std::string& path) const {
  constexpr std::uint32_t replaced = IN_ATTRIB | IN_MOVE_SELF | IN_DONT_FOLLOW | IN_MASK_ADD;
  constexpr std::uint32_t edited = IN_MODIFY | IN_CREATE | IN_DELETE | IN_MOVE | IN_MASK_ADD;
  std::error_code missing;
  const std::filesystem::path real = std::filesystem::canonical(path, missing);
  for (std::filesystem::path part : {std::filesystem::path(path), real}) {
    for (; part.has_relative_path(); part = part.parent_path()) {
      if (!is_on_local_file_system(part)) return false;
      if (inotify_add_watch(descriptor_, part.c_str(), replaced) < 0) return false;
    }
  }
  return inotify_add_watch(descriptor_, path.c_str(), edited) >= 0;
}

bool ChangeEvents::take_any() const {
  std::array<char, 1024> events{};
  bool any = false;
  while (read(descriptor_, events.data(), events.size()) > 0) any = true;
  return any;
}

}  // namespace spolicy
