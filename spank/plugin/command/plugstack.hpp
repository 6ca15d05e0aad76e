// What plugstack.conf says about this plugin: its arguments, and its place in the list.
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

// Whether another plugin is listed after this one. That plugin's options are unknown until Slurm
// has initialised it.
bool has_later_plugins();

}  // namespace spolicy
