#include "spank/policy/facts/list_facts.hpp"

#include <algorithm>

#include "parser/values/resources.hpp"

namespace spolicy {
namespace {

// A name that is repeated or very long is no real one, and each costs a pass over the list.
void add_family(List& names, std::string_view family, const std::vector<Resource>& resources) {
  constexpr std::size_t most_members = 64;
  for (std::size_t at = 0; at < std::min(resources.size(), most_members); ++at) {
    names.push_back(std::string(family) + resources[at].name);
  }
}

bool may_hold_secrets(std::string_view name) {
  return name == "argv" || name == "script" || name == "script_args" || name == "wrap" ||
         name == "export";
}

}  // namespace

List names_worth_reading(const Component& component) {
  List names;
  for (const FactRow& row : all_facts()) {
    if (row.name.back() != '.') names.emplace_back(row.name);
  }
  for (const GivenOption& given : component.options) names.push_back(bare_name(given.name));
  add_family(names, "gres.", parse_gres(component.text("gres").value_or("")));
  add_family(names, "licenses.", parse_licenses(component.text("licenses").value_or("")));
  return names;
}

FactValues list_facts(Evaluation& evaluation, std::size_t index, const Component& component) {
  List names = names_worth_reading(component);
  for (const auto& option : evaluation.policy.options)
    names.push_back(bare_name("site-" + option.name));
  for (const auto& key : evaluation.keys_asked(Question::node_extra_key)) {
    names.push_back("submit_node.extra." + key);
  }
  // With no choice made, a list of partitions shows whole, and no one partition's facts do.
  const JobVariant no_choice;
  Job job(evaluation, index, component, no_choice);
  FactValues values;
  for (const auto& name : names) {
    const auto fact = may_hold_secrets(name) ? std::nullopt : find_fact(evaluation.policy, name);
    if (!fact) continue;
    const auto read = [&] { return job.read(*fact); };
    const bool look_up = evaluation.gate.report == FactReport::all || name == "user";
    auto [value, gap] = look_up ? evaluation.settle(read) : read();
    if (!gap && value && value != Value(List{})) values.emplace(fact->name, *std::move(value));
  }
  return values;
}

}  // namespace spolicy
