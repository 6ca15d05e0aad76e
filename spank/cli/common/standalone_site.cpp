#include "spank/cli/common/standalone_site.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "spank/policy/facts/evaluation.hpp"

namespace spolicy {
namespace {

using SlurmInit = void (*)(const char* slurm_conf);

bool needs_libslurm(Question question) {
  return is_for_controller(question) && question != Question::default_account &&
         question != Question::default_qos;
}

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

StandaloneSite::StandaloneSite(LiveSiteSetup setup, std::optional<std::string> slurm_conf)
    : setup_(std::move(setup)), slurm_conf_(std::move(slurm_conf)), site_(make_live_site(setup_)) {}

void StandaloneSite::open_libslurm() {
  // Slurm's own plugins take their symbols from the global scope.
  void* library = dlopen(SLURM_LIBRARY_PATH, RTLD_LAZY | RTLD_GLOBAL);
  void* symbol = library == nullptr ? nullptr : dlsym(library, "slurm_init");
  if (symbol == nullptr) {
    failure_ = {fmt::format("cannot ask the controller: {}", dlerror())};
    return;
  }
  const auto init = reinterpret_cast<SlurmInit>(symbol);
  if (!init_succeeds(init, *slurm_conf_)) {
    failure_ = {fmt::format("cannot ask the controller: Slurm refuses {}", *slurm_conf_)};
    return;
  }
  init(slurm_conf_->c_str());
  setup_.libslurm = library;
  site_ = make_live_site(setup_);
}

Answer StandaloneSite::ask(Question question, std::string_view key) {
  if (needs_libslurm(question)) {
    if (!slurm_conf_) {
      missed_controller_ = true;
    } else if (!setup_.libslurm && !failure_) {
      open_libslurm();
    }
    if (failure_) return *failure_;
  }
  return site_->ask(question, key);
}

}  // namespace spolicy
