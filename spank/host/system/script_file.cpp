#include "spank/host/system/script_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "parser/model/limits.hpp"
#include "parser/values/text.hpp"

namespace spolicy {
namespace {

// sbatch does not search for a name that starts with a dot or a slash, even with --chdir.
std::string search_for_script(const std::string& name, const std::string& directory,
                              const Environment& environment) {
  if (name.starts_with('.') || name.starts_with('/')) return name;
  auto folders = split(environment.get("PATH").value_or(""), ':');
  folders.insert(folders.begin(), directory);
  for (const auto folder : folders) {
    const bool under_directory = folder.starts_with('.') && folder.data() != directory.data();
    auto path = under_directory ? fmt::format("{}/{}/{}", directory, folder, name)
                                : fmt::format("{}/{}", folder, name);
    struct stat status {};
    if (stat(path.c_str(), &status) == 0 && !S_ISDIR(status.st_mode)) return path;
  }
  return name;
}

TooHard script_too_large() {
  return {fmt::format("the script is larger than {} MiB", max_script_bytes >> 20)};
}

}  // namespace

ScriptBytes read_to_end(int descriptor) {
  ScriptBytes script;
  struct stat status {};
  if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
    const auto size = static_cast<std::size_t>(status.st_size);
    if (size > max_script_bytes) return {.problem = script_too_large()};
    script.bytes.reserve(size);
  }
  std::array<char, 16384> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  while (script.bytes.size() <= max_script_bytes) {
    const ssize_t count = read(descriptor, buffer.data(), buffer.size());
    if (count < 0 && errno == EINTR) continue;
    script.complete = count <= 0;
    if (script.complete) return script;
    script.bytes.append(buffer.data(), static_cast<std::size_t>(count));
  }
  script.problem = script_too_large();
  return script;
}

ScriptFile find_script(const ScriptRequest& request, const Environment& environment) {
  ScriptFile file;
  if (request.operand) {
    const bool moved = request.chdir && !request.chdir->empty();
    file.path = search_for_script(*request.operand, moved ? *request.chdir : ".", environment);
  }
  struct stat status {};
  const int failure = file.path ? stat(file.path->c_str(), &status) : fstat(STDIN_FILENO, &status);
  file.regular = failure == 0 && S_ISREG(status.st_mode);
  return file;
}

ScriptBytes read_script_bytes(const ScriptFile& file) {
  if (!file.path) {
    const off_t offset = file.regular ? lseek(STDIN_FILENO, 0, SEEK_CUR) : 0;
    ScriptBytes script = read_to_end(STDIN_FILENO);
    if (file.regular) lseek(STDIN_FILENO, offset, SEEK_SET);
    return script;
  }
  const int descriptor = open(file.path->c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) {
    return {.problem =
                Refusal{fmt::format("cannot open {}: {}", *file.path, std::strerror(errno))}};
  }
  ScriptBytes script = read_to_end(descriptor);
  close(descriptor);
  return script;
}

ScriptText read_script_file(const ScriptRequest& request, const Environment& environment) {
  return read_script_bytes(find_script(request, environment)).text();
}

}  // namespace spolicy
