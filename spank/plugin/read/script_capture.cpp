#include "spank/plugin/read/script_capture.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>
#include <utility>

#include "spank/host/system/script_file.hpp"
#include "spank/plugin/command/memory_file.hpp"
#include "spank/plugin/output/output.hpp"

namespace spolicy {
namespace {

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

template <class PutBack>
ScriptText read_and_put_back(const ScriptFile& file, PutBack put_back) try {
  ScriptBytes script = read_script_bytes(file);
  if (script.complete || !script.bytes.empty()) put_back(script.bytes);
  return std::move(script).text();
} catch (const std::exception& error) {
  print_error("sbatch: error: Batch job submission failed: cannot keep a script from a pipe: ");
  print_error(error.what());
  print_error("\n");
  throw ScriptLost();
}

}  // namespace

ScriptText capture_script(const ScriptRequest& request, const Environment& environment) {
  const ScriptFile file = find_script(request, environment);
  if (file.regular) return read_script_bytes(file).text();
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
