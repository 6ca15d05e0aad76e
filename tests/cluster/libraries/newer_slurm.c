// For LD_PRELOAD: gives the installed Slurm an option that no release has. --from-the-future is
// another name for --wckey, and is unknown to SPANK.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <getopt.h>
#include <string.h>

struct option* slurm_option_table_create(void* state, char** letters) {
  struct option* (*create)(void*, char**) = dlsym(RTLD_NEXT, "slurm_option_table_create");
  int (*add)(struct option**, const struct option*) = dlsym(RTLD_NEXT, "optz_add");
  struct option* table = create(state, letters);
  const struct option* row = table;
  while (strcmp(row->name, "wckey") != 0) ++row;
  const struct option added = {"from-the-future", required_argument, NULL, row->val};
  add(&table, &added);
  return table;
}
