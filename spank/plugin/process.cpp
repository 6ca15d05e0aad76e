#include "spank/plugin/process.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <ctime>

#include "spank/plugin/spank.hpp"

namespace spolicy {
namespace {

bool is_spank_plugin(const char* path) {
  void* library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return false;
  const auto* type = static_cast<const char*>(dlsym(library, "plugin_type"));
  const bool found = type != nullptr && std::string_view(type) == "spank";
  dlclose(library);
  return found;
}

void write_quietly(int descriptor, std::string_view text) noexcept {
  if (text.empty()) return;
  sigset_t broken_pipe;
  sigset_t before;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
  while (!text.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, text.data(), text.size()));
    if (written <= 0) {
      const timespec at_once{};
      sigtimedwait(&broken_pipe, nullptr, &at_once);
      break;
    }
    text.remove_prefix(static_cast<std::size_t>(written));
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace

std::optional<Command> submitting_command(std::span<char* const> words) noexcept {
  if (words.empty()) return std::nullopt;
  if (spank_context() == S_CTX_LOCAL) return Command::srun;
  if (spank_context() != S_CTX_ALLOCATOR) return std::nullopt;
  // By what each program exports, since sites rename them to put a wrapper in their place.
  if (dlsym(RTLD_DEFAULT, "sbopt") != nullptr) return Command::sbatch;
  if (dlsym(RTLD_DEFAULT, "saopt") != nullptr) return Command::salloc;
  return command_named(words.front());
}

// Slurm loads every plugin, in order, before it initialises the first.
bool has_later_plugins() {
  static const char marker = 0;
  Dl_info info{};
  void* own = nullptr;
  if (dladdr1(&marker, &info, &own, RTLD_DL_LINKMAP) == 0) return true;
  for (auto* map = static_cast<link_map*>(own)->l_next; map != nullptr; map = map->l_next) {
    if (is_spank_plugin(map->l_name)) return true;
  }
  return false;
}

void print_output(std::string_view text) noexcept { write_quietly(STDOUT_FILENO, text); }

void print_error(std::string_view text) noexcept { write_quietly(STDERR_FILENO, text); }

bool outputs_are_merged() {
  struct stat output {};
  struct stat errors {};
  return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
         !S_ISCHR(errors.st_mode) && output.st_dev == errors.st_dev &&
         output.st_ino == errors.st_ino;
}

void exit_as_slurm_errors_do() noexcept {
  // The command has already put SLURM_EXIT_ERROR there.
  const auto* status = static_cast<const int*>(dlsym(RTLD_DEFAULT, "error_exit"));
  std::exit(status != nullptr ? *status : EXIT_FAILURE);
}

}  // namespace spolicy
