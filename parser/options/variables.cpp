#include "parser/options/variables.hpp"

#include <fmt/core.h>

#include "parser/conflicts/env_overrides.hpp"
#include "parser/options/variable_table.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"

namespace spolicy {
namespace {

bool is_early_variable(const Variable& variable, Release release) {
  return variable.name.view() == "SBATCH_IGNORE_PBS" ||
         (variable.name.view() == "SBATCH_DEBUG" && release >= v23_02);
}

bool turns_flag_on(std::string_view text) {
  const auto [number, rest] = leading_number(text);
  return is_keyword(text, {"", "yes"}) || (number.value_or(0) != 0 && rest.empty());
}

MaybeHalt set_from_variable(std::string_view name, std::string_view option,
                            const Environment& environment, Settings& settings) {
  const auto text = environment.get(name);
  if (!text) return std::nullopt;
  GivenOption given{std::string(option),
                    std::string(*text),
                    {.kind = Origin::Kind::environment, .name = std::string(name)}};
  const auto form = settings.form_of(option);
  if (!form) return std::nullopt;
  if (form->arity != Arity::none) return settings.set(std::move(given));

  // The value of a variable for --verbose is also its level.
  const bool is_level = option == "verbose";
  if (!turns_flag_on(*text) || (is_level && text->empty())) {
    settings.unset(option);
    return std::nullopt;
  }
  if (is_level && parse_integer(*text) < 0) return Refusal{fmt::format("${} is not a level", name)};
  given.text.reset();
  return settings.set(std::move(given));
}

}  // namespace

Environment slurm_variables(const Environment& environment) {
  Environment few;
  for (const std::string& entry : environment.entries) {
    if (entry.starts_with("SBATCH_") || entry.starts_with("SALLOC_") ||
        entry.starts_with("SRUN_") || entry.starts_with("SLURM")) {
      few.entries.push_back(entry);
    }
  }
  return few;
}

MaybeHalt set_early_variables(const Environment& environment, Settings& settings) {
  for (const Variable& variable : all_variables()) {
    if (!is_early_variable(variable, settings.release())) continue;
    auto halt =
        set_from_variable(variable.name.view(), variable.option.view(), environment, settings);
    if (halt) return halt;
  }
  return std::nullopt;
}

MaybeHalt set_variables(const Environment& environment, std::size_t component, Settings& settings) {
  // srun also reads NAME_HET_GROUP_0 and its like.
  std::vector<std::string> suffixes{""};
  const auto names_group = [](const std::string& entry) { return has_part(entry, "_GROUP_"); };
  if (settings.command() == Command::srun &&
      std::ranges::any_of(environment.entries, names_group)) {
    suffixes.push_back(fmt::format("_PACK_GROUP_{}", component));
    suffixes.push_back(fmt::format("_HET_GROUP_{}", component));
  }
  std::string name;
  for (const Variable& variable : all_variables()) {
    if (!variable.availability.holds(settings.command(), settings.release())) continue;
    if (is_early_variable(variable, settings.release())) continue;
    for (const std::string& suffix : suffixes) {
      name.assign(variable.name.view()).append(suffix);
      if (auto halt = set_from_variable(name, variable.option.view(), environment, settings)) {
        return halt;
      }
      if (variable.option.view() == "jobid") break;
    }
  }
  return std::nullopt;
}

void export_to_next_component(const Component& component, const Settings& settings,
                              Environment& environment) {
  const auto pass_on = [&](std::string_view option, std::string_view variable) {
    const auto text = component.text(option);
    if (!text) return;
    environment.entries.insert(environment.entries.begin(), fmt::format("{}={}", variable, *text));
  };
  if (settings.command() == Command::srun) {
    if (settings.release() >= v24_05) pass_on("network", "SLURM_NETWORK");
  } else if (hint_applies(component, settings.release())) {
    pass_on("hint", "SLURM_HINT");
  }
}

}  // namespace spolicy
