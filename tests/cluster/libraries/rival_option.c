// Another plugin that happens to have an option named --site-project.
#include <stdint.h>
#include <sys/types.h>

#include <slurm/spank.h>

SPANK_PLUGIN(rival_option, 1)

int slurm_spank_init(spank_t spank, int count, char** arguments) {
  static char name[] = "site-project";
  static struct spank_option option = {.name = name, .usage = name};
  (void)count;
  (void)arguments;
  return (int)spank_option_register(spank, &option);
}
