// What follows the library's name in plugstack.conf.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "spank/policy/decide.hpp"

namespace spolicy {

struct PluginArguments {
  std::string policy;
  OnError on_error = OnError::allow;
  std::vector<Diagnostic> errors;
};

PluginArguments read_plugin_arguments(std::span<char* const> words);

}  // namespace spolicy
