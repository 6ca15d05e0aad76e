// toml++ is compiled here, once. Linking its shared library would bring in the shared C++ runtime.
//
// Some invalid text, such as "[[[a]]", fails toml++'s assertions before it reports the error. So
// the assertions are turned off. NDEBUG is not enough: toml++ then tells the compiler that they
// hold.
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_IMPLEMENTATION
#include <toml++/toml.h>
