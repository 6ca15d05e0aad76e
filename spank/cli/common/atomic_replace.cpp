#include "spank/cli/common/atomic_replace.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <utility>

#include "spank/cli/common/arguments.hpp"

namespace spolicy {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to(std::string_view action, const fs::path& path) {
  throw CannotRun(fmt::format("cannot {} {}: {}", action, path.string(), std::strerror(errno)));
}

// Without the fsync, a crash could leave an empty file under the policy's name.
void make_readable_and_sync(const fs::path& path) {
  fs::permissions(path, fs::is_directory(path) ? fs::perms{0755} : fs::perms{0644});
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0 || fsync(descriptor) != 0) fail_to("write", path);
  close(descriptor);
}

}  // namespace

AtomicReplacement::AtomicReplacement(fs::path target)
    : target_(std::move(target)),
      parent_(open(target_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  std::string name = target_.parent_path() / ".spolicy-XXXXXX";
  if (parent_ < 0 || mkdtemp(name.data()) == nullptr) fail_to("write in", target_.parent_path());
  folder_ = name;
  // Where the file system has no locks, each step is still atomic.
  (void)flock(parent_, LOCK_EX);
}

AtomicReplacement::~AtomicReplacement() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
  close(parent_);
}

fs::path AtomicReplacement::stage_text(std::string_view text) {
  fs::path staged = folder_ / "new";
  std::ofstream file(staged, std::ios::binary);
  file << text;
  file.close();
  if (!file) fail_to("write in", target_.parent_path());
  make_readable_and_sync(staged);
  return staged;
}

fs::path AtomicReplacement::stage_folder(const fs::path& source) {
  fs::path staged = folder_ / "new";
  fs::create_directory(staged);
  for (auto entry = fs::recursive_directory_iterator(source); entry != fs::end(entry); ++entry) {
    const fs::path copy = staged / entry->path().lexically_relative(source);
    if (copy.filename().string().starts_with('.')) {
      entry.disable_recursion_pending();  // Such as .git, and editors' locks.
    } else if (entry->is_symlink()) {
      fs::copy_symlink(*entry, copy);
    } else {
      entry->is_directory() ? fs::create_directory(copy) : fs::copy_file(*entry, copy);
      make_readable_and_sync(copy);
    }
  }
  make_readable_and_sync(staged);
  return staged;
}

void AtomicReplacement::commit_without_backup() {
  fs::rename(folder_ / "new", target_);
  (void)fsync(parent_);
}

std::optional<fs::path> AtomicReplacement::commit() {
  const fs::path staged = folder_ / "new";
  std::optional<fs::path> previous;
  if (fs::exists(target_)) previous = target_.string() + ".previous";

  if (previous && fs::is_directory(target_)) {
    if (renameat2(AT_FDCWD, staged.c_str(), AT_FDCWD, target_.c_str(), RENAME_EXCHANGE) != 0) {
      fail_to("exchange the folder", target_);
    }
    // From here the old policy is in the hidden folder, so a failure must not remove that.
    const fs::path folder = std::exchange(folder_, {});
    if (fs::exists(*previous)) fs::rename(*previous, folder / "older");
    fs::rename(staged, *previous);
    folder_ = folder;
  } else {
    if (previous) {
      fs::copy_file(target_, folder_ / "old");
      fs::rename(folder_ / "old", *previous);
    }
    fs::rename(staged, target_);
  }
  (void)fsync(parent_);
  return previous;
}

}  // namespace spolicy
