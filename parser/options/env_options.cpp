#include "parser/options/env_options.hpp"

#include <fmt/core.h>

#include "parser/model/release_differences.hpp"
#include "parser/options/variable_table.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"

namespace spolicy {
namespace {

bool is_early_variable(const Variable& variable, Release release) {
  return variable.name.view() == "SBATCH_IGNORE_PBS" ||
         (variable.name.view() == "SBATCH_DEBUG" &&
          by_release::sbatch_debug_is_read_early(release));
}

bool turns_flag_on(std::string_view text) {
  const auto [number, rest] = leading_number(text);
  return is_keyword(text, {"", "yes"}) || (number.value_or(0) != 0 && rest.empty());
}

MaybeStop set_from_variable(std::string_view name, std::string_view option,
                            const Environment& environment, OptionStore& store) {
  const auto text = environment.get(name);
  if (!text) return std::nullopt;
  GivenOption given{std::string(option),
                    std::string(*text),
                    {.kind = Origin::Kind::environment, .name = std::string(name)}};
  const auto traits = store.traits_of(option);
  if (!traits) return std::nullopt;
  if (traits->arity != Arity::none) return store.set(std::move(given));

  // A variable for --verbose also gives the level of verbosity.
  const bool is_level = option == "verbose";
  if (!turns_flag_on(*text) || (is_level && text->empty())) {
    store.unset(option);
    return std::nullopt;
  }
  if (is_level && parse_integer(*text) < 0)
    return Refusal{fmt::format("${} is not a level", name), Refusal::Kind::conflict, {given}};
  given.text.reset();
  return store.set(std::move(given));
}

}  // namespace

Environment slurm_variables(const Environment& environment) {
  Environment kept;
  for (const std::string& entry : environment.entries) {
    if (entry.starts_with("SBATCH_") || entry.starts_with("SALLOC_") ||
        entry.starts_with("SRUN_") || entry.starts_with("SLURM")) {
      kept.entries.push_back(entry);
    }
  }
  return kept;
}

MaybeStop set_early_variables(const Environment& environment, OptionStore& store) {
  for (const Variable& variable : all_variables(store.command())) {
    if (!is_early_variable(variable, store.release())) continue;
    auto stop = set_from_variable(variable.name.view(), variable.option.view(), environment, store);
    if (stop) return stop;
  }
  return std::nullopt;
}

MaybeStop set_variables(const Environment& environment, std::size_t component, OptionStore& store) {
  // srun also reads each variable with a suffix for the component, as in NAME_HET_GROUP_0.
  std::vector<std::string> suffixes{""};
  const auto has_group_suffix = [](const std::string& entry) { return has_part(entry, "_GROUP_"); };
  if (store.command() == Command::srun &&
      std::ranges::any_of(environment.entries, has_group_suffix)) {
    suffixes.push_back(fmt::format("_PACK_GROUP_{}", component));
    suffixes.push_back(fmt::format("_HET_GROUP_{}", component));
  }
  std::string name;
  for (const Variable& variable : all_variables(store.command())) {
    if (!variable.availability.holds(store.command(), store.release())) continue;
    if (is_early_variable(variable, store.release())) continue;
    for (const std::string& suffix : suffixes) {
      name.assign(variable.name.view()).append(suffix);
      if (auto stop = set_from_variable(name, variable.option.view(), environment, store)) {
        return stop;
      }
      if (variable.option.view() == "jobid") break;  // It is never read with a suffix.
    }
  }
  return std::nullopt;
}

}  // namespace spolicy
