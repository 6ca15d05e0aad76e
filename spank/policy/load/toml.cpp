// toml++ is compiled here, once. Linking its shared library would bring in the shared C++ runtime.
//
// Some text that is not TOML, such as "[[[a]]", breaks its assertions before it gives its error.
// So they must neither abort the command nor, as under NDEBUG, be assumed to hold.
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_IMPLEMENTATION
#include <toml++/toml.h>
