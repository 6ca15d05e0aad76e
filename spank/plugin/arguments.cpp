#include "spank/plugin/arguments.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <string_view>

namespace spolicy {
namespace {

// Slurm exports SLURM_CONF once it has found its configuration. In configless mode that is a
// memory file or slurmd's cache, and no policy lies beside either.
std::string default_policy_path() {
  const char* found = std::getenv("SLURM_CONF");
  std::string_view conf = found != nullptr ? found : "";
  if (conf.empty() || conf.starts_with("/proc/") || conf.starts_with("/run/slurm/conf/")) {
    conf = "/etc/slurm/slurm.conf";
  }
  const std::size_t slash = conf.rfind('/');
  const auto folder = slash == std::string_view::npos ? "" : conf.substr(0, slash + 1);
  return std::string(folder) + "site-policy.toml";
}

}  // namespace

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
  if (arguments.policy.empty()) arguments.policy = default_policy_path();
  return arguments;
}

}  // namespace spolicy
