// Another site's SPANK plugin, with one option of each arity. It exports what it is given.
#include <stdint.h>
#include <stdlib.h>
#include <sys/types.h>

// It needs the types above.
#include <slurm/spank.h>

SPANK_PLUGIN(neighbour, 1)

static int export_value(int number, const char* text, int remote) {
  static const char* const names[] = {"NEIGHBOUR_IMAGE", "NEIGHBOUR_FLAG", "NEIGHBOUR_MAYBE"};
  return remote ? 0 : setenv(names[number], text ? text : "set", 1);
}

int slurm_spank_init(spank_t spank, int count, char** arguments) {
  (void)count;
  (void)arguments;
  struct spank_option options[] = {
      {"neighbour-image", "IMAGE", "takes a value", 1, 0, export_value},
      {"neighbour-flag", NULL, "takes none", 0, 1, export_value},
      {"neighbour-maybe", "TEXT", "may take one", 2, 2, export_value},
  };
  for (size_t index = 0; index < sizeof options / sizeof options[0]; ++index) {
    spank_option_register(spank, &options[index]);
  }
  return 0;
}
