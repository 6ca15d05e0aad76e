// Shows what the command that loads it knows, and adds an option of each arity. It prints:
//   table NAME ARITY LETTER   for each option, if $PRINT_OPTION_TABLE is set;
//   verified NAME...          for each component that Slurm has verified: the options still set.
#include <dlfcn.h>
#include <getopt.h>
#include <sys/types.h>

#include <array>
#include <cctype>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

extern "C" {
#include <slurm/spank.h>

extern const char plugin_name[], plugin_type[];
extern const unsigned int plugin_version, spank_plugin_version;
SPANK_PLUGIN(parser_oracle, 1)
}

namespace {

template <class Function>
Function* from_slurm(const char* name) {
  void* symbol = dlsym(RTLD_DEFAULT, name);
  if (symbol == nullptr) std::abort();
  return reinterpret_cast<Function*>(symbol);
}

void print_table() {
  char* letters = nullptr;
  const option* row = from_slurm<option*(void*, char**)>("slurm_option_table_create")(
      dlsym(RTLD_DEFAULT, "opt"), &letters);
  for (; row->name != nullptr; ++row) {
    const bool has_letter = row->val < 128 && std::isalpha(row->val) != 0;
    std::printf("table %s %d %c\n", row->name, row->has_arg, has_letter ? row->val : '-');
  }
}

}  // namespace

extern "C" int slurm_spank_init(spank_t spank, int /*count*/, char** /*arguments*/) {
  if (std::getenv("PRINT_OPTION_TABLE") != nullptr) {
    print_table();
    std::exit(0);
  }
  static std::array<spank_option, 3> options{{
      {const_cast<char*>("container-writable"), nullptr, const_cast<char*>(""), no_argument},
      {const_cast<char*>("container-image"), nullptr, const_cast<char*>(""), required_argument},
      {const_cast<char*>("partial"), nullptr, const_cast<char*>(""), optional_argument},
  }};
  for (spank_option& each : options) spank_option_register(spank, &each);
  return 0;
}

extern "C" int slurm_spank_init_post_opt(spank_t /*spank*/, int /*count*/, char** /*arguments*/) {
  auto* next = from_slurm<bool(void*, char**, char**, std::size_t*)>("slurm_option_get_next_set");
  std::size_t state = 0;
  char* name = nullptr;
  char* value = nullptr;
  std::printf("verified");
  while (next(dlsym(RTLD_DEFAULT, "opt"), &name, &value, &state)) std::printf(" %s", name);
  std::printf("\n");
  return std::fflush(stdout);
}
