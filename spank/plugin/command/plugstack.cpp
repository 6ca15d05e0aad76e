#include "spank/plugin/command/plugstack.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <cstdlib>
#include <string_view>

#include "spank/host/system/policy_files.hpp"

namespace spolicy {
namespace {

// Every SPANK plugin defines plugin_type, through SPANK_PLUGIN in spank.h.
bool is_spank_plugin(const char* path) {
  void* library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return false;
  const auto* type = static_cast<const char*>(dlsym(library, "plugin_type"));
  const bool found = type != nullptr && std::string_view(type) == "spank";
  dlclose(library);
  return found;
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
  if (arguments.policy.empty()) {
    // Slurm exports this once it has found its configuration.
    const char* slurm_conf = std::getenv("SLURM_CONF");
    arguments.policy = policy_folder(slurm_conf != nullptr ? slurm_conf : "") + "site-policy.toml";
  }
  return arguments;
}

// Slurm loads every plugin, in order, before it initialises the first.
bool has_later_plugins() {
  static const char marker = 0;
  Dl_info info{};
  void* own = nullptr;
  if (dladdr1(&marker, &info, &own, RTLD_DL_LINKMAP) == 0) return true;
  for (auto* map = static_cast<link_map*>(own)->l_next; map != nullptr; map = map->l_next) {
    if (is_spank_plugin(map->l_name)) return true;
  }
  return false;
}

}  // namespace spolicy
