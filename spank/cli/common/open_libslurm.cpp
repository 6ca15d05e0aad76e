#include "spank/cli/common/open_libslurm.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

namespace spolicy {
namespace {

using SlurmInit = void (*)(const char* slurm_conf);

// slurm_init exits with status 1 on an error in slurm.conf, and for spolicy that status means
// "rejected". So it is tried in a child process first.
bool init_succeeds(SlurmInit init, const std::string& slurm_conf) {
  (void)std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    init(slurm_conf.c_str());
    _exit(0);
  }
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

void* open_libslurm(const std::string& slurm_conf) {
  // Slurm's own plugins take their symbols from the global scope.
  void* library = dlopen(SLURM_LIBRARY_PATH, RTLD_LAZY | RTLD_GLOBAL);
  void* symbol = library == nullptr ? nullptr : dlsym(library, "slurm_init");
  if (symbol == nullptr)
    throw LookUpFailed(fmt::format("cannot ask the controller: {}", dlerror()));
  const auto init = reinterpret_cast<SlurmInit>(symbol);
  if (!init_succeeds(init, slurm_conf)) {
    throw LookUpFailed(fmt::format("cannot ask the controller: Slurm refuses {}", slurm_conf));
  }
  init(slurm_conf.c_str());
  return library;
}

std::optional<Libslurm> libslurm_on_demand(const std::optional<std::string>& slurm_conf) {
  if (!slurm_conf) return std::nullopt;
  return Libslurm([path = *slurm_conf] { return open_libslurm(path); });
}

}  // namespace spolicy
