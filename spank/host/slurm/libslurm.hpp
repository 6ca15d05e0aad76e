// Reaches Slurm's functions and variables without linking to its library.
#pragma once

#include <dlfcn.h>

#include <slurm/slurm.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "parser/values/text.hpp"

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

namespace spolicy {

// Slurm gives null for no text.
inline std::string_view text_of(const char* text) { return text != nullptr ? text : ""; }

inline std::vector<std::string> names_of(const char* list) {
  const auto names = split(text_of(list), ',');
  return {names.begin(), names.end()};
}

// The items of one of Slurm's lists, which may be null.
template <class Item>
std::vector<const Item*> items_of(void* library, decltype(slurm_conf_t::job_defaults_list) list) {
  std::vector<const Item*> items;
  if (list == nullptr) return items;
  auto& next = SLURM_API(library, slurm_list_next);
  auto* iterator = SLURM_API(library, slurm_list_iterator_create)(list);
  while (const void* item = next(iterator)) items.push_back(static_cast<const Item*>(item));
  SLURM_API(library, slurm_list_iterator_destroy)(iterator);
  return items;
}

}  // namespace spolicy
