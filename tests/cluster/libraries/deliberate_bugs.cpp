// Has one bug for each sanitizer to find. A command runs the one that $BUG names, and a
// job_submit.lua can load either function.
#include <sys/types.h>

#include <climits>
#include <cstdint>
#include <cstdlib>
#include <string_view>

extern "C" {
#include <slurm/spank.h>

extern const char plugin_name[], plugin_type[];
extern const unsigned int plugin_version, spank_plugin_version;
SPANK_PLUGIN(deliberate_bugs, 1)

int use_after_free() {
  int* volatile number = new int(0);
  delete number;
  return *number;  // NOLINT(clang-analyzer-cplusplus.NewDelete)
}

int signed_overflow() {
  const volatile int largest = INT_MAX;
  const volatile int sum = largest + 1;
  return sum == 0 ? 1 : 0;
}

int slurm_spank_init(spank_t /*spank*/, int /*argc*/, char** /*argv*/) {
  const char* bug = std::getenv("BUG");
  if (bug == nullptr) return 0;
  return std::string_view(bug) == "use_after_free" ? use_after_free() : signed_overflow();
}
}
