// The SPANK entry points. None fails or lets an exception out: a job is refused by exit, which
// works under `optional` too.
#include <cstddef>
#include <new>
#include <span>

#include "spank/plugin/client_gate.hpp"
#include "spank/plugin/process.hpp"
#include "spank/plugin/site_variables.hpp"
#include "spank/plugin/spank.hpp"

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
// Never destroyed, since the command may exit from inside one of its methods.
spolicy::ClientGate* client_gate = nullptr;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

// glibc passes main's arguments to a library's constructors, also under dlopen.
[[gnu::constructor]] void keep_words(int argc, char** argv) {
  process_words = {argv, static_cast<std::size_t>(argc)};
}

int on_option(int number, const char* text, int /*remote*/) {
  client_gate->on_option(number, text);
  return ESPANK_SUCCESS;
}

}  // namespace

extern "C" int slurm_spank_init(spank_t spank, int count, char** arguments) {
  if (spank_context() == S_CTX_REMOTE) {
    spolicy::expect_forwarded_options(spank);
  } else if (const auto command = spolicy::submitting_command(process_words)) {
    client_gate = new (std::nothrow) spolicy::ClientGate(*command, process_words);
    if (client_gate == nullptr) return ESPANK_SUCCESS;
    client_gate->before_options(spank, {arguments, static_cast<std::size_t>(count)}, on_option);
  }
  return ESPANK_SUCCESS;
}

extern "C" int slurm_spank_init_post_opt(spank_t spank, int /*count*/, char** /*arguments*/) {
  if (client_gate != nullptr) client_gate->after_component(spank);
  return ESPANK_SUCCESS;
}

extern "C" int slurm_spank_user_init(spank_t spank, int /*count*/, char** /*arguments*/) {
  spolicy::restore_site_variables(spank);
  return ESPANK_SUCCESS;
}

#pragma GCC visibility pop
