#include "spank/policy/rewrite/edit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "parser/values/constraint.hpp"
#include "parser/values/hostlist.hpp"
#include "parser/values/numbers.hpp"
#include "parser/values/resources.hpp"
#include "parser/values/text.hpp"
#include "spank/policy/facts/option_facts.hpp"
#include "spank/policy/model/printable.hpp"
#include "spank/policy/rewrite/drop_exclusive.hpp"

namespace spolicy {
namespace {

using Changes = std::vector<OptionChange>;

// "--qos=" gives Slurm no QOS, so a default fills it.
bool has_option(const Component& component, std::string_view option) {
  const GivenOption* given = component.find(option);
  return given != nullptr && given->text != "";
}

std::string gres_text(const std::vector<Resource>& resources) {
  List elements;
  for (const auto& resource : resources) elements.push_back(resource.text);
  return join(elements, ",");
}

Changes with_value(Changes changes, const Component& component, const std::string& option,
                   const std::optional<std::string>& value) {
  const GivenOption* given = component.find(option);
  if (given == nullptr || given->text != value) changes.push_back({option, Change::set, value});
  return changes;
}

Changes edit_gres(const Component& component, Edit::Verb verb, std::string_view operand,
                  Release release) {
  const auto current = parse_gres(component.text("gres").value_or(""), release);
  auto result = current;
  std::vector<Resource> added;
  Changes changes;
  for (const Resource& element : parse_gres(operand, release)) {
    const auto same_name = [&element](const Resource& other) { return other.name == element.name; };
    const Changes dropped = drop_exclusive_options(component, "gres", element.name);
    if (verb == Edit::Verb::set) {
      std::erase_if(result, same_name);
      if (changes.empty()) changes = dropped;
    } else if (!dropped.empty() || std::any_of(current.begin(), current.end(), same_name)) {
      continue;
    }
    added.push_back(element);
  }
  if (added.empty()) return {};
  result.insert(result.end(), added.begin(), added.end());
  return with_value(std::move(changes), component, "gres", gres_text(result));
}

bool lists_element(std::string_view option, std::string_view list, std::string_view element) {
  if (option == "licenses") {
    const std::string_view name = element.substr(0, element.find_first_of(":=("));
    return std::ranges::any_of(parse_licenses(list), [&](const Resource& each) {
      return each.name == name && each.count > 0;
    });
  }
  const auto held = split(list, ',');
  return std::any_of(held.begin(), held.end(), [&](std::string_view each) {
    return option == "mail-type" ? equal_ignoring_case(each, element) : each == element;
  });
}

std::string text_with_addition(std::string_view option, std::string_view current,
                               std::string_view operand) {
  std::string result(current);
  if (option == "mail-type" && equal_ignoring_case(current, "none")) result.clear();
  const auto append = [&result](std::string_view element) {
    result.append(result.empty() ? "" : ",").append(element);
  };
  if (option == "exclude") {
    if (current.empty() || !contains_hosts(current, operand)) append(operand);
    return result;
  }
  for (const auto element : split(operand, ',')) {
    if (!lists_element(option, result, element)) append(element);
  }
  return result;
}

// Slurm tries --prefer in place of --constraint, so that gets the features too.
EditResult add_features(const Component& component, const std::string& option,
                        std::string_view features, Release release) {
  const Amounts asked = amounts_of(component, release);
  const Count node_count = nodes({asked, Command::sbatch, release, RangeEnd::least});
  Changes changes;
  for (const std::string each : {"prefer", "constraint"}) {
    if (each != option && (each != "prefer" || !has_option(component, each))) continue;
    const auto sum = and_constraint(component.text(each).value_or(""), features, node_count);
    if (!sum) return Inexpressible{};
    changes = with_value(std::move(changes), component, each, sum);
  }
  return changes;
}

// With a cap of 4, "a100:3,v100:3" becomes "a100:3,v100:1". Gives whether the sum was above it.
bool cap_sum(std::vector<Resource>& resources, const Resource& cap) {
  const auto is_capped = [&cap](const Resource& each) {
    return each.name == cap.name &&
           (!cap.type || gres_type_id(each.type.value_or("")) == gres_type_id(*cap.type));
  };
  Count most = cap.count;
  std::vector<Resource> within;
  bool is_above = false;
  for (Resource& each : without_repeats(resources)) {
    if (!is_capped(each)) continue;
    is_above = is_above || each.count > most;
    each.count = std::min(each.count, most);
    most -= each.count;
    each.text = fmt::format("{}:{}", each.name, gpus_text(each));
    if (each.count > 0 || within.empty()) within.push_back(std::move(each));
  }
  if (!is_above) return false;
  const auto place = std::ranges::find_if(resources, is_capped) - resources.begin();
  std::erase_if(resources, is_capped);
  resources.insert(resources.begin() + place, within.begin(), within.end());
  return true;
}

std::string gpus_capped(std::string_view option, std::string_view current, Count most,
                        Release release) {
  auto resources = gres_in_option(option, current, release);
  if (!cap_sum(resources, {.name = "gpu", .count = most})) return std::string(current);
  List elements;
  for (const Resource& each : resources) {
    if (each.name == "gpu") elements.push_back(gpus_text(each));
  }
  return join(elements, ",");
}

std::string gres_capped(std::string_view current, std::string_view cap, Release release) {
  auto resources = parse_gres(current, release);
  bool is_above = false;
  for (const Resource& most : parse_gres(cap, release)) {
    if (cap_sum(resources, most)) is_above = true;
  }
  return is_above ? gres_text(resources) : std::string(current);
}

std::string text_capped(const Option& option, std::string_view current, std::string_view cap,
                        Release release) {
  bool above = false;
  switch (option.type) {
    case ValueType::time:
      above = parse_time(current) > parse_time(cap);
      break;
    case ValueType::memory:
      above = parse_memory(current) > parse_memory(cap);
      break;
    case ValueType::integer:
      above = parse_integer(current) > parse_integer(cap);
      break;
    case ValueType::node_range: {
      const auto range = parse_node_range(current);
      const auto most = parse_integer(cap);
      above = range && most && range->most > *most;
      if (above && range->least < *most) return fmt::format("{}-{}", range->least, *most);
      break;
    }
    default:
      if (!counts_gpus(option.name)) return gres_capped(current, cap, release);
      return gpus_capped(option.name, current, parse_integer(cap).value_or(0), release);
  }
  return std::string(above ? cap : current);
}

}  // namespace

bool changes_nothing(const Component& component, Edit::Verb verb, std::string_view option) {
  if (verb == Edit::Verb::unset) return component.find(option) == nullptr;
  if (verb == Edit::Verb::cap) return !component.text(option);
  if (verb != Edit::Verb::set_default) return false;
  if (option == "gres") return equal_ignoring_case(component.text(option).value_or(""), "none");
  return has_option(component, option) || !drop_exclusive_options(component, option).empty();
}

EditResult changes_for(const Component& component, Edit::Verb verb, const std::string& option,
                       const std::optional<std::string>& operand, Release release) {
  if (changes_nothing(component, verb, option)) return Changes{};
  if (verb == Edit::Verb::unset) return Changes{{option, Change::unset}};
  const std::string_view current = component.text(option).value_or("");
  const std::string text = operand.value_or("");
  if (const Option* known = find_option(option); known != nullptr && verb == Edit::Verb::cap) {
    return with_value({}, component, option, text_capped(*known, current, text, release));
  }
  if (option == "gres" && !parse_gres(text, release).empty())
    return edit_gres(component, verb, text, release);
  if (option == "tres-per-task" && verb == Edit::Verb::set) {
    return with_value(drop_alternatives_to_tres(component, text), component, option, operand);
  }
  if (verb != Edit::Verb::add) {
    return with_value(drop_exclusive_options(component, option), component, option, operand);
  }
  if (option == "constraint" || option == "prefer")
    return add_features(component, option, text, release);
  return with_value({}, component, option, text_with_addition(option, current, text));
}

void apply_change(Component& component, const OptionChange& change, const std::string& rule) {
  if (const auto variable = variable_named(change.option)) {
    component.variables.insert_or_assign(std::string(*variable), change.value);
  } else if (change.change == Change::unset) {
    component.erase(change.option);
  } else {
    component.set({change.option, change.value, {.kind = Origin::Kind::policy, .name = rule}});
  }
}

bool exists_in_release(const Option& option, Release release) {
  return exists_in(option, Command::sbatch, release) ||
         exists_in(option, Command::salloc, release) || exists_in(option, Command::srun, release);
}

std::optional<std::string_view> why_not_rewritable(std::string_view option) {
  constexpr auto reasons = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"help usage version autocomplete", "it asks for no job"},
      {"verbose quiet", "sbatch acts on it before it reads the job"},
      {"wrap ignore-pbs external", "it decides what Slurm reads as the script"},
      {"jobid het-group pack-group", "it names a job that exists already"},
      {"async relative no-allocate", "it is for a step, not a new job"},
  });
  for (const auto& [options, reason] : reasons) {
    if (has_word(options, option)) return reason;
  }
  return std::nullopt;
}

bool can_be_capped(std::string_view option) {
  const Option* known = find_option(option);
  if (known == nullptr) return false;
  return option == "gres" || counts_gpus(option) ||
         (type_of(*known) != Type::text && type_of(*known) != Type::flag);
}

bool can_be_added_to(std::string_view option) {
  return has_word("constraint partition licenses exclude gres mail-type", option);
}

std::optional<std::string> operand_error(Edit::Verb verb, std::string_view option,
                                         const std::optional<std::string>& operand,
                                         Release release) {
  constexpr std::size_t longest_shown = 80;
  if (operand && operand->find('\0') != std::string::npos) return "a value cannot hold a NUL";
  const Option* known = find_option(option);
  if (known == nullptr) return std::nullopt;
  if (verb == Edit::Verb::cap && operand && (counts_gpus(option) || option == "nodes") &&
      !parse_value(Type::count, *operand)) {
    return fmt::format("a cap on --{} is one number", option);
  }
  for (const auto command : {Command::sbatch, Command::salloc, Command::srun}) {
    if (exists_in(*known, command, release) && accepts(*known, operand, command, release)) {
      return std::nullopt;
    }
  }
  if (!operand) return fmt::format("--{} needs a value", option);
  if (known->arity == Arity::none) return fmt::format("--{} takes no value", option);
  return fmt::format("Slurm does not take \"{}\" for --{}", shortened(*operand, longest_shown),
                     option);
}

}  // namespace spolicy
