// site_policy_controller.so, which job_submit.lua opens with package.loadlib.
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "spank/controller/shim_call.hpp"
#include "spank/host/slurm/private_symbols.hpp"
#include "spank/host/system/built_for.hpp"

namespace spolicy {
namespace {

// Looks where Slurm looks for job_submit.lua.
std::string find_slurm_conf() {
  const char* named = std::getenv("SLURM_CONF");
  return named != nullptr ? named : path_beside_slurm_conf("slurm.conf");
}

// Root, SlurmUser, and the accounting database's operators and administrators.
bool is_operator(uid_t uid) { return uid == 0 || uid == getuid() || is_slurm_operator(uid); }

// job_submit/lua lets one thread in at a time. The gate is never destroyed, since another thread
// may be in it while slurmctld exits.
ControllerGate& the_gate() {
  static auto* const gate =
      new ControllerGate({built_for, find_slurm_conf(), is_operator, lua_plugin_matches_build()});
  return *gate;
}

}  // namespace
}  // namespace spolicy

extern "C" [[gnu::visibility("default")]] int site_policy_check(lua_State* state) {
  const auto lua = spolicy::HostLua::attach(state, __builtin_return_address(0));
  const int results = lua ? spolicy::answer_shim(*lua, spolicy::the_gate) : 0;
  // Without an accounting database, slurmctld returns whatever errno holds as the result of a
  // change of partition. So an errno left by this module would fail the update.
  errno = 0;
  return results;
}
