#include "spank/plugin/arguments.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <string_view>

#include "spank/host/system/policy_files.hpp"

namespace spolicy {

PluginArguments read_plugin_arguments(std::span<char* const> words) {
  constexpr std::string_view policy_key = "policy=";
  PluginArguments arguments;
  for (const std::string_view word : words) {
    if (word.starts_with(policy_key) && word != policy_key) {
      arguments.policy = word.substr(policy_key.size());
    } else if (word == "on_error=allow" || word == "on_error=reject") {
      arguments.on_error = word.ends_with("allow") ? OnError::allow : OnError::reject;
    } else {
      arguments.errors.push_back(
          {.message = fmt::format("plugstack.conf gives the plugin the unknown argument {}", word),
           .hint = "It takes policy=PATH, and on_error=allow or on_error=reject."});
    }
  }
  if (arguments.policy.empty()) {
    // Slurm exports this once it has found its configuration.
    const char* slurm_conf = std::getenv("SLURM_CONF");
    arguments.policy = policy_folder(slurm_conf != nullptr ? slurm_conf : "") + "site-policy.toml";
  }
  return arguments;
}

}  // namespace spolicy
