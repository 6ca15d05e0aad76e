// Stands for a site_policy.so that is wholly broken: it takes the options of doctor's trial
// rewrite, and then lets the command go on to submit the job.
#include <stdint.h>
#include <sys/types.h>

// It needs the types above.
#include <slurm/spank.h>

SPANK_PLUGIN(site_policy, 1)

int slurm_spank_init(spank_t spank, int count, char** arguments) {
  (void)count;
  (void)arguments;
  struct spank_option options[] = {
      {.name = "site-rules", .usage = "ignored"},
      {.name = "site-check", .usage = "ignored"},
      {.name = "site-doctor-trial", .usage = "ignored"},
  };
  for (size_t index = 0; index < sizeof options / sizeof options[0]; ++index) {
    spank_option_register(spank, &options[index]);
  }
  return 0;
}
