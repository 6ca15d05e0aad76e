// A client that gives its job the plugin's mark, with the text of $MARK.
#include <stdint.h>
#include <stdlib.h>
#include <sys/types.h>

#include <slurm/spank.h>

SPANK_PLUGIN(forged_mark, 1)

int slurm_spank_init_post_opt(spank_t spank, int count, char** arguments) {
  (void)count;
  (void)arguments;
  return (int)spank_job_control_setenv(spank, "POLICY_TYPED", getenv("MARK"), 1);
}
