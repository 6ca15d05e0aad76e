#include "spank/plugin/read/filter_defaults.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "parser/options/option_table.hpp"
#include "parser/values/text.hpp"
#include "spank/host/system/built_for.hpp"

namespace spolicy {
namespace {

std::string source_of_defaults(const char* plugins) {
  std::vector<std::string> sources;
  for (std::string_view name : split(plugins != nullptr ? plugins : "", ',')) {
    name.remove_prefix(name.rfind('/') + 1);
    if (name == "user_defaults") {
      sources.emplace_back("~/.slurm/defaults");
    } else if (name == "lua") {
      sources.emplace_back("cli_filter.lua");
    } else if (name != "none" && name != "syslog") {
      sources.push_back("cli_filter/" + std::string(name));
    }
  }
  return join(sources, " or ");
}

// Slurm holds "gpu:2" as "gres:gpu:2" or "gres/gpu:2".
std::string without_gres_prefixes(std::string_view text) {
  std::vector<std::string> elements;
  for (std::string_view element : split(text, ',')) {
    if (element.starts_with("gres:") || element.starts_with("gres/")) element.remove_prefix(5);
    elements.emplace_back(element);
  }
  return join(elements, ",");
}

std::optional<std::string> text_as_typed(const Option& option, Arity arity,
                                         const std::optional<std::string>& printed) {
  if (arity == Arity::none) return std::nullopt;
  if (arity == Arity::optional) {
    // For an option without a value, Slurm prints "set" or the option's name.
    if (printed == "set" || printed == option.name) return std::nullopt;
    return printed == "unset" && option.name == "no-kill" ? "off" : printed;
  }
  const std::string text = printed.value_or("");
  if (option.name == "gres") return without_gres_prefixes(text);
  // Slurm finds no unit for a size of zero.
  return option.type == ValueType::memory && text == "0?" ? "0" : text;
}

}  // namespace

FilterDefaults::FilterDefaults(Command command)
    : command_(command),
      source_(source_of_defaults(loaded_slurm_conf(RTLD_DEFAULT).cli_filter_plugins)) {}

std::vector<GivenOption> FilterDefaults::held_options() const {
  std::vector<GivenOption> options;
  for (const HeldOption& held : held_command_options()) {
    const Option* option = find_option(held.name);
    const auto traits = option != nullptr ? traits_of(*option, command_, built_for) : std::nullopt;
    if (!traits) continue;
    const bool unchanged =
        std::ranges::find(of_previous_component_, held) != of_previous_component_.end();
    if (unchanged && traits->scope == Scope::job) continue;
    options.push_back({std::string(option->name),
                       text_as_typed(*option, traits->arity, held.text),
                       {.kind = Origin::Kind::cli_filter, .name = source_}});
  }
  return options;
}

void FilterDefaults::finish_component() { of_previous_component_ = held_command_options(); }

}  // namespace spolicy
