#include "spank/policy/messages/hints.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/values/text.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/facts/option_facts.hpp"
#include "spank/policy/messages/phrases.hpp"

namespace spolicy {
namespace {

std::string where_to_add(const Job& job, const std::string& option) {
  const auto& script = job.evaluation.submission.script;
  if (!script) return fmt::format("Add {}.", option);
  return fmt::format("Add \"#SBATCH {}\" to {}.", option,
                     script->name == "stdin" ? "the script" : script->name);
}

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

// "node" stands for a bare --exclusive, and Slurm does not take it as a value.
bool is_given_bare(const Fact& fact, const std::optional<Value>& value) {
  const Option* option = fact.kind == Fact::Kind::row ? nullptr : find_option(fact.key);
  return option != nullptr && option->arity == Arity::optional &&
         (!value || (fact.type == Type::text && *value == value_when_bare(fact.key)));
}

// The option that asks for `value` of this fact, as a user would type it.
std::optional<std::string> option_for_value(const Job& job, const Fact& fact,
                                            const std::optional<Value>& value) {
  const auto options = options_behind(fact);
  if (options.empty()) return std::nullopt;
  if (fact.type == Type::flag || is_given_bare(fact, value)) return "--" + fact.key;
  const std::string text = value ? to_text(*value) : placeholder_for(job, fact, options.front());
  if (const auto usage = fact.details().usage; !usage.empty()) {
    return fmt::format(fmt::runtime(usage), text);
  }
  if (fact.kind == Fact::Kind::row && !fact.key.empty()) {
    return fmt::format("--{}={}:{}", options.front(), fact.key, text);
  }
  return fmt::format("--{}={}", options.front(), text);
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
  const Component& component = fact.kind == Fact::Kind::given ? job.given : job.current;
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

std::string fix_by_adding(const Job& job, const Entry& entry) {
  const auto option = option_for_value(job, entry.fact, example_value(entry.matcher));
  return option ? where_to_add(job, *option) : "";
}

std::string fix_by_choosing(const Job& job, const Entry& entry) {
  if (options_given_for(job, entry.fact).empty()) return fix_by_adding(job, entry);
  if (entry.matcher.values.empty()) return fix_by_changing(job, entry.fact);
  return fmt::format("Use {}{}.", entry.matcher.values.size() > 1 ? "one of those, such as " : "",
                     option_for_value(job, entry.fact, entry.matcher.values.front()).value_or(""));
}

std::string fix_by_bound(const Job& job, const Fact& fact, const Value& bound, bool is_maximum) {
  const auto option = option_for_value(job, fact, bound);
  if (!option) return "";
  const auto given = options_given_for(job, fact);
  const std::string_view own = options_behind(fact).front();
  const bool says_it_directly = fact.kind != Fact::Kind::row || bare_name(own) == fact.name ||
                                !fact.key.empty() || !fact.details().usage.empty();
  if (given.empty() && !is_maximum) return where_to_add(job, *option);
  if (given.empty() || (says_it_directly && given.front()->name == own)) {
    return fmt::format("Use {} or {}.", *option, is_maximum ? "less" : "more");
  }
  return fmt::format("Change {}, to ask for {} or {}.", named_options(given), shown_value(bound),
                     is_maximum ? "less" : "more");
}

std::string fix_by_changing(const Job& job, const Fact& fact) {
  const auto given = options_given_for(job, fact);
  if (!given.empty()) return fmt::format("Change {}.", named_options(given));
  const auto option = option_for_value(job, fact, std::nullopt);
  return option ? where_to_add(job, *option) : "";
}

std::string fix_by_removing(const Job& job, const Fact& fact) {
  const auto given = options_given_for(job, fact);
  return given.empty() ? "" : fmt::format("Remove {}.", named_options(given));
}

std::string fix_untyped_gpus(const Job& job, const Fact& fact) {
  const auto given = options_given_for(job, fact);
  const bool by_gpus_option = !given.empty() && given.front()->name.starts_with("gpus");
  return fmt::format("Name the type, as in {}.",
                     by_gpus_option ? "--" + given.front()->name + "=TYPE:N" : "--gres=gpu:TYPE:N");
}

}  // namespace spolicy
