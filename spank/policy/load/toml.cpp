// toml++ is compiled here, once. Linking its shared library would bring in the shared C++ runtime.
#define TOML_IMPLEMENTATION
#include <toml++/toml.h>
