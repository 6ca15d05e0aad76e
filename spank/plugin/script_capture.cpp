#include "spank/plugin/script_capture.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <thread>
#include <utility>

#include "spank/host/system/script_file.hpp"
#include "spank/plugin/output.hpp"

namespace spolicy {
namespace {

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    if (written <= 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

// The descriptor behind /dev/stdin, a shell's <(...), or a link to either.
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

void replace_with_memory_file(int descriptor, std::string_view bytes) {
  const int memory = memfd_create("script", 0);
  if (memory < 0 || !write_all(memory, bytes) || lseek(memory, 0, SEEK_SET) != 0 ||
      dup2(memory, descriptor) < 0) {
    throw std::system_error(errno, std::generic_category());
  }
  close(memory);
}

// Opening a named pipe blocks until sbatch opens the other end, so another thread has to write to
// it. If the write fails, that thread ends the process, or sbatch would submit half a script.
void refill_fifo(const std::string& path, const std::string& bytes) {
  std::thread([path, bytes] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor < 0 || !write_all(descriptor, bytes)) _exit(EXIT_FAILURE);
    close(descriptor);
  }).detach();
}

ScriptText text_of(ScriptBytes script) {
  if (!script.problem) return std::move(script.bytes);
  return std::visit([](const auto& problem) { return ScriptText(problem); }, *script.problem);
}

template <class PutBack>
ScriptText read_and_put_back(const ScriptFile& file, PutBack put_back) try {
  ScriptBytes script = read_script_bytes(file);
  if (script.complete || !script.bytes.empty()) put_back(script.bytes);
  return text_of(std::move(script));
} catch (const std::exception& error) {
  print_error("sbatch: error: Batch job submission failed: cannot keep a script from a pipe: ");
  print_error(error.what());
  print_error("\n");
  throw ScriptLost();
}

}  // namespace

ScriptText capture_script(const ScriptRequest& request, const Environment& environment) {
  const ScriptFile file = find_script(request, environment);
  if (file.regular) return text_of(read_script_bytes(file));
  struct stat status {};
  if ((file.path ? stat(file.path->c_str(), &status) : fstat(STDIN_FILENO, &status)) != 0) {
    return Refusal{"there is no script to read"};
  }
  if (const auto descriptor = file.path ? descriptor_named(*file.path) : STDIN_FILENO) {
    return read_and_put_back(
        file, [descriptor](const auto& bytes) { replace_with_memory_file(*descriptor, bytes); });
  }
  if (S_ISFIFO(status.st_mode) && access(file.path->c_str(), W_OK) == 0) {
    return read_and_put_back(file, [&file](const auto& bytes) { refill_fifo(*file.path, bytes); });
  }
  return TooHard{"the script " + *file.path + " can be read only once"};
}

}  // namespace spolicy
