// What Slurm sees of a plugin that was built for Slurm 20.11.9.
const char plugin_name[] = "site_policy";
const char plugin_type[] = "spank";
const unsigned int plugin_version = 0x140b09;

int slurm_spank_init(void) { return 0; }
