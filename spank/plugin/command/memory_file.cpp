#include "spank/plugin/command/memory_file.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <climits>
#include <system_error>

namespace spolicy {

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    if (written <= 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

std::optional<int> descriptor_named(std::string path) {
  constexpr int max_links = 8;
  for (int links = 0; links < max_links; ++links) {
    for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
      if (!path.starts_with(folder)) continue;
      int number = 0;
      const char* end = path.data() + path.size();
      if (std::from_chars(path.data() + folder.size(), end, number).ptr == end) return number;
    }
    std::array<char, PATH_MAX> target{};
    if (readlink(path.c_str(), target.data(), target.size() - 1) < 0) break;
    path = target.data();
  }
  return std::nullopt;
}

int memory_file(std::string_view bytes) {
  const int memory = memfd_create("site_policy", MFD_CLOEXEC);
  if (memory < 0 || !write_all(memory, bytes) || lseek(memory, 0, SEEK_SET) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
  return memory;
}

void replace_with_memory_file(int descriptor, std::string_view bytes) {
  const int memory = memory_file(bytes);
  if (dup2(memory, descriptor) < 0) throw std::system_error(errno, std::generic_category());
  close(memory);
}

}  // namespace spolicy
