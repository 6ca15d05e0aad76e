// site_policy_controller.so, which job_submit.lua opens with package.loadlib.
#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "spank/controller/job_message.hpp"
#include "spank/controller/shim_call.hpp"
#include "spank/host/slurm/libslurm.hpp"
#include "spank/host/system/built_for.hpp"

namespace spolicy {
namespace {

// Found as Slurm finds job_submit.lua.
std::string find_slurm_conf() {
  if (const char* named = std::getenv("SLURM_CONF")) return named;
  char* path = slurm_symbol<char*(const char*)>(RTLD_DEFAULT, "get_extra_conf_path")("slurm.conf");
  std::string copy = path;
  slurm_symbol<void(char**)>(RTLD_DEFAULT, "slurm_xfree")(&path);
  return copy;
}

// Root, SlurmUser, and the database's operators and administrators. slurmctld asks this itself just
// before it calls the script, under the same locks.
bool is_operator(uid_t uid) {
  static auto* const validate =
      reinterpret_cast<bool (*)(uid_t)>(dlsym(RTLD_DEFAULT, "validate_operator"));
  return uid == 0 || uid == getuid() || (validate != nullptr && validate(uid));
}

// job_submit/lua lets one thread in at a time. The gate is never destroyed, since another thread
// may be in it while slurmctld exits.
ControllerGate& the_gate() {
  static auto* const gate =
      new ControllerGate({built_for, find_slurm_conf(), is_operator, runs_in_release_built_for()});
  return *gate;
}

}  // namespace
}  // namespace spolicy

extern "C" [[gnu::visibility("default")]] int site_policy_check(lua_State* state) {
  const auto lua = spolicy::HostLua::attach(state, __builtin_return_address(0));
  const int results = lua ? spolicy::answer_shim(*lua, spolicy::the_gate) : 0;
  // Without a database, Slurm takes whatever errno holds as the result of a change of partition.
  errno = 0;
  return results;
}
