// For LD_PRELOAD: changes the installed Slurm as a new release might, so that rewrites stop
// working. CHANGED_SLURM=no-callback: a SPANK option's variable no longer calls its callback.
// CHANGED_SLURM=no-effect: setting --time appears to work, but always sets 60 minutes.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool has_change(const char* name) {
  const char* change = getenv("CHANGED_SLURM");
  return change != NULL && strcmp(change, name) == 0;
}

int spank_process_env_options(void) {
  int (*original)(void) = dlsym(RTLD_NEXT, "spank_process_env_options");
  return has_change("no-callback") ? 0 : original();
}

void slurm_process_option_or_exit(void* options, int code, const char* text, bool from_environment,
                                  bool early_pass) {
  void (*original)(void*, int, const char*, bool, bool) =
      dlsym(RTLD_NEXT, "slurm_process_option_or_exit");
  if (has_change("no-effect") && code == 't') text = "60";
  original(options, code, text, from_environment, early_pass);
}
