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

StandaloneSite::StandaloneSite(LiveSiteSetup setup, std::optional<std::string> slurm_conf)
    : setup_(std::move(setup)),
      slurm_conf_(std::move(slurm_conf)),
      site_(std::make_unique<LiveSite>(setup_)) {}

Answer StandaloneSite::ask(Question question, std::string_view key) {
  if (!needs_libslurm(question)) return site_->ask(question, key);
  if (slurm_conf_ && !setup_.libslurm && !failure_) {
    try {
      setup_.libslurm = open_libslurm(*slurm_conf_);
      site_ = std::make_unique<LiveSite>(setup_);
    } catch (const LookUpFailed& error) {
      failure_ = {error.what()};
    }
  }
  if (failure_) return *failure_;
  Answer answer = site_->ask(question, key);
  if (!slurm_conf_ && (!setup_.snapshot || std::holds_alternative<Unknown>(answer))) {
    missed_controller_ = true;
  }
  return answer;
}

}  // namespace spolicy
