// Reaches Slurm's functions and variables without linking to its library.
#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace spolicy {

struct MissingSymbol : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// `Symbol` is the type of the function or variable. Only private_symbols.cpp calls this directly.
template <class Symbol>
Symbol& slurm_symbol(void* library, const char* name) {
  void* address = dlsym(library, name);
  if (address == nullptr) throw MissingSymbol(std::string("this Slurm does not export ") + name);
  return *reinterpret_cast<Symbol*>(address);
}

}  // namespace spolicy

// For what Slurm's headers declare, with the type that they give it.
#define SLURM_API(library, name) (::spolicy::slurm_symbol<decltype(name)>(library, #name))
