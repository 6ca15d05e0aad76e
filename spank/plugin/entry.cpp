// The SPANK entry points. None of them returns an error or lets an exception out. A job is refused
// by exiting, because Slurm ignores an error from a plugin that is listed as `optional`.
#include <cstddef>
#include <cstdlib>
#include <new>
#include <optional>
#include <span>

#include "spank/host/slurm/private_symbols.hpp"
#include "spank/plugin/client_gate.hpp"
#include "spank/plugin/command/spank.hpp"
#include "spank/plugin/variables/job_environment.hpp"
#include "spank/plugin/variables/site_variables.hpp"

#pragma GCC visibility push(default)

extern "C" {
// Without these, the constants that SPANK_PLUGIN defines would have internal linkage.
extern const char plugin_name[];
extern const char plugin_type[];
extern const unsigned int plugin_version;
extern const unsigned int spank_plugin_version;
SPANK_PLUGIN(site_policy, 1)
}

namespace {

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
std::span<char*> process_words;
// Never destroyed, since Slurm may exit while one of its methods is running.
spolicy::ClientGate* client_gate = nullptr;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

// glibc passes main's arguments to a library's constructors, also under dlopen.
[[gnu::constructor]] void save_argv(int argc, char** argv) {
  process_words = {argv, static_cast<std::size_t>(argc)};
}

// The command that has loaded the plugin. Empty in a daemon, a prolog, scrontab or scrun.
std::optional<spolicy::Command> submitting_command() noexcept {
  if (process_words.empty()) return std::nullopt;
  if (spank_context() == S_CTX_LOCAL) return spolicy::Command::srun;
  if (spank_context() != S_CTX_ALLOCATOR) return std::nullopt;
  // The program's name is the last resort, since sites rename a command to wrap it.
  if (spolicy::process_is_sbatch()) return spolicy::Command::sbatch;
  if (spolicy::process_is_salloc()) return spolicy::Command::salloc;
  return spolicy::command_named(process_words.front());
}

int proceed_or_exit(spolicy::NextAction next) {
  if (next == spolicy::NextAction::proceed) return ESPANK_SUCCESS;
  std::exit(next == spolicy::NextAction::exit_success ? EXIT_SUCCESS
                                                      : spolicy::command_error_status());
}

int on_option(int number, const char* text, int /*remote*/) {
  return proceed_or_exit(client_gate->on_option(number, text));
}

}  // namespace

extern "C" int slurm_spank_init(spank_t spank, int count, char** arguments) {
  if (spank_context() == S_CTX_REMOTE) {
    spolicy::register_forwarded_options(spank);
  } else if (const auto command = submitting_command()) {
    client_gate = new (std::nothrow) spolicy::ClientGate(*command, process_words);
    if (client_gate == nullptr) return ESPANK_SUCCESS;
    return proceed_or_exit(client_gate->before_options(
        spank, {arguments, static_cast<std::size_t>(count)}, on_option));
  }
  return ESPANK_SUCCESS;
}

extern "C" int slurm_spank_init_post_opt(spank_t spank, int /*count*/, char** /*arguments*/) {
  if (client_gate == nullptr) return ESPANK_SUCCESS;
  return proceed_or_exit(client_gate->after_component(spank));
}

extern "C" int slurm_spank_exit(spank_t /*spank*/, int /*count*/, char** /*arguments*/) {
  if (client_gate != nullptr) client_gate->before_unloading();
  return ESPANK_SUCCESS;
}

extern "C" int slurm_spank_user_init(spank_t spank, int /*count*/, char** /*arguments*/) {
  spolicy::restore_site_variables(spank);
  spolicy::restore_variables(spank);
  return ESPANK_SUCCESS;
}

#pragma GCC visibility pop
