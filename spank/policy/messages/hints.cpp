#include "spank/policy/messages/hints.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "parser/values/quoting.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/facts/option_facts.hpp"
#include "spank/policy/messages/phrases.hpp"

namespace spolicy {
namespace {

std::string placeholder_for(const Job& job, const Fact& fact, std::string_view option) {
  if (const SiteOption* declared = find_site_option(job.evaluation.policy, option)) {
    return declared->value_name.value_or("");
  }
  if (fact.type == Type::time) return "HH:MM:SS";
  if (fact.type == Type::size) return "SIZE";
  if (fact.type == Type::count) return "N";
  for (const auto stated : {fact.details().placeholder, placeholder_of_option(option)}) {
    if (!stated.empty()) return std::string(stated);
  }
  return site_variable(option).substr(std::string_view("SITE_").size());
}

// Whether the fact is nothing but the value of its first option.
bool is_said_directly(const Fact& fact) {
  const auto options = options_behind(fact);
  const bool is_number = fact.type == Type::count || fact.type == Type::size;
  if (fact.site() != nullptr) return false;
  return fact.kind != Fact::Kind::row || !is_number || options.size() == 1;
}

// The option that asks for `value` of this fact, as a user would type it.
std::optional<std::string> option_for_value(const Job& job, const Fact& fact,
                                            const std::optional<Value>& value) {
  const auto options = options_behind(fact);
  if (options.empty()) return std::nullopt;
  // A column is not a value of its key's option, and CPU-hours are not a time.
  if (const Option* first = find_option(options.front());
      fact.site() != nullptr ||
      (first != nullptr && first->type == ValueType::time && fact.type != Type::time)) {
    const auto own = find_option_fact(job.evaluation.policy, options.front(), Fact::Kind::option);
    return own ? option_for_value(job, *own, std::nullopt) : std::nullopt;
  }
  if (fact.type == Type::flag || is_given_bare(fact, value)) return "--" + fact.key;
  const std::string text = value ? to_text(*value) : placeholder_for(job, fact, options.front());
  if (const auto usage = fact.details().usage; !usage.empty()) {
    return fmt::format(fmt::runtime(usage), text);
  }
  if (fact.kind == Fact::Kind::row && !fact.key.empty()) {
    return fmt::format("--{}={}:{}", options.front(), fact.key, text);
  }
  return value ? long_form(options.front(), text) : fmt::format("--{}={}", options.front(), text);
}

std::optional<Value> example_value(const Matcher& matcher) {
  if (!matcher.values.empty()) return matcher.values.front();
  if (matcher.min_excluded || matcher.max_excluded) return std::nullopt;
  for (const auto* bound : {&matcher.min, &matcher.max}) {
    if (!*bound) continue;
    if (const auto* value = std::get_if<Value>(&**bound)) return *value;
  }
  return std::nullopt;
}

std::string named_options(const std::vector<const GivenOption*>& options) {
  List names;
  for (const GivenOption* given : options) {
    const bool exported = given->origin.kind == Origin::Kind::environment;
    names.push_back(exported ? "$" + given->origin.name : "--" + given->name);
  }
  return either_of(names);
}

}  // namespace

std::vector<const GivenOption*> options_given_for(const Job& job, const Fact& fact) {
  return options_given_for(fact.kind == Fact::Kind::given ? job.given : job.current, fact);
}

std::vector<const GivenOption*> options_given_for(const Component& component, const Fact& fact) {
  const bool about_gpus = fact.details().counts_gpus || fact.key == "gpu";
  std::vector<const GivenOption*> found;
  for (const auto option : options_behind(fact)) {
    const GivenOption* given = component.find(option);
    if (given == nullptr) continue;
    const bool is_list = option == "gres" || option == "tres-per-task";
    if (about_gpus && is_list && given->text.value_or("").find("gpu") == std::string::npos)
      continue;
    found.push_back(given);
  }
  return found;
}

std::vector<const Fact*> facts_to_blame(const LuaExpression& expression) {
  std::vector<const Fact*> facts = facts_read(expression);
  const auto is_number = [](const Fact* fact) {
    return has_order(fact->type) && !options_behind(*fact).empty();
  };
  if (std::ranges::any_of(facts, is_number)) std::erase_if(facts, std::not_fn(is_number));
  // A name that only chooses is usually read first.
  if (std::ranges::none_of(facts, is_number)) std::ranges::reverse(facts);
  return facts;
}

// "node" stands for a bare --exclusive, and Slurm does not take it as a value.
bool is_given_bare(const Fact& fact, const std::optional<Value>& value) {
  const Option* option = fact.kind == Fact::Kind::row ? nullptr : find_option(fact.key);
  return option != nullptr && option->arity == Arity::optional &&
         (!value || (fact.type == Type::text && *value == value_when_bare(fact.key)));
}

std::string where_to_add(const Job& job, const std::string& options) {
  const Submission& submission = job.evaluation.submission;
  const auto& script = submission.script;
  if (!script) return "Add " + options;
  return fmt::format("Add \"#SBATCH {}\" to {}{}", options,
                     submission.components.size() > 1 ? "that component of " : "",
                     script->name == "stdin" ? "the script" : script->name);
}

std::string fix_by_adding(const Job& job, const Entry& entry) {
  if (entry.fact.site() != nullptr) return fix_by_changing(job, entry.fact);
  const auto value = is_said_directly(entry.fact) ? example_value(entry.matcher) : std::nullopt;
  const auto option = option_for_value(job, entry.fact, value);
  return option ? where_to_add(job, *option) + "." : "";
}

std::string fix_by_choosing(const Job& job, const Entry& entry) {
  if (options_given_for(job, entry.fact).empty()) return fix_by_adding(job, entry);
  if (entry.matcher.values.empty() || !is_said_directly(entry.fact))
    return fix_by_changing(job, entry.fact);
  return fmt::format("Use {}{}.", entry.matcher.values.size() > 1 ? "one of those, such as " : "",
                     option_for_value(job, entry.fact, entry.matcher.values.front()).value_or(""));
}

std::string fix_by_bound(const Job& job, const Fact& fact, const Value& bound, bool is_maximum) {
  const auto option = is_said_directly(fact) ? option_for_value(job, fact, bound) : std::nullopt;
  if (!option) return fix_by_changing(job, fact);
  if (!is_maximum && options_given_for(job, fact).empty()) {
    return where_to_add(job, *option) + ".";
  }
  return fmt::format("Use {} or {}.", *option, is_maximum ? "less" : "more");
}

std::string fix_by_changing(const Job& job, const Fact& fact) {
  const auto given = options_given_for(job, fact);
  if (!given.empty()) return fmt::format("Change {}.", named_options(given));
  const auto option = option_for_value(job, fact, std::nullopt);
  return option ? where_to_add(job, *option) + "." : "";
}

std::string fix_by_removing(const Job& job, const Fact& fact) {
  if (fact.site() != nullptr) return fix_by_changing(job, fact);
  const auto given = options_given_for(job, fact);
  return given.empty() ? "" : fmt::format("Remove {}.", named_options(given));
}

std::string fix_untyped_gpus(const Job& job, const Fact& fact) {
  const auto given = options_given_for(job, fact);
  const bool by_gpus_option = !given.empty() && given.front()->name.starts_with("gpus");
  return fmt::format("Name the type, as in {}.",
                     by_gpus_option ? "--" + given.front()->name + "=TYPE:N" : "--gres=gpu:TYPE:N");
}

std::optional<Value> known_value(Job& job, std::string_view name) {
  const auto fact = find_fact(job.evaluation.policy, name);
  if (!fact) return std::nullopt;
  const auto [value, unknown] = job.evaluation.resolve([&] { return job.compute(*fact); });
  return unknown == nullptr ? value : std::nullopt;
}

}  // namespace spolicy
