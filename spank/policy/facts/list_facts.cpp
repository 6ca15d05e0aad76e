#include "spank/policy/facts/list_facts.hpp"

#include <algorithm>
#include <string>

#include "parser/values/resources.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/facts/fact_table.hpp"
#include "spank/policy/facts/job.hpp"

namespace spolicy {
namespace {

void add_fact(std::vector<Fact>& facts, std::optional<Fact> fact) {
  if (fact) facts.push_back(*std::move(fact));
}

// No real job has more members, and computing each one takes a pass over the whole list.
void add_family(std::vector<Fact>& facts, const Policy& policy, const std::string& family,
                const std::vector<Resource>& resources) {
  constexpr std::size_t most_members = 64;
  for (std::size_t at = 0; at < std::min(resources.size(), most_members); ++at) {
    add_fact(facts, find_fact(policy, family + resources[at].name));
  }
}

}  // namespace

std::vector<Fact> facts_of(const Policy& policy, const Component& component) {
  std::vector<Fact> facts;
  facts.reserve(2 * all_facts().size());
  for (const FactRow& row : all_facts()) {
    if (!row.is_family()) facts.push_back(fact_of_row(row));
  }
  for (const GivenOption& given : component.options) {
    if (find_fact_row(bare_name(given.name)) != nullptr) continue;
    add_fact(facts, find_option_fact(policy, given.name, Fact::Kind::option));
  }
  add_family(facts, policy, "gres.", parse_gres(component.text("gres").value_or("")));
  add_family(facts, policy, "licenses.", parse_licenses(component.text("licenses").value_or("")));
  return facts;
}

FactValues list_facts(Evaluation& evaluation, std::size_t index, const Component& component) {
  const Policy& policy = evaluation.policy;
  std::vector<Fact> facts = facts_of(policy, component);
  for (const SiteOption& option : policy.options) {
    add_fact(facts, find_option_fact(policy, "site-" + option.name, Fact::Kind::option));
  }
  for (const auto& key : evaluation.keys_answered(Question::node_extra_key)) {
    add_fact(facts, find_fact(policy, "submit_node.extra." + key));
  }
  // Without a variant, a list of partitions shows whole, and no one partition's facts show.
  const JobVariant whole_job;
  Job job(evaluation, index, component, whole_job);
  FactValues values;
  for (Fact& fact : facts) {
    if (fact.is_secret()) continue;
    const auto compute = [&] { return job.compute(fact); };
    const bool look_up =
        evaluation.options.report == FactReport::all || fact.details().always_listed;
    auto [value, unknown] = look_up ? evaluation.resolve(compute) : compute();
    if (unknown != nullptr || !value || value == Value(List{})) continue;
    values.emplace(std::move(fact.name), *std::move(value));
  }
  return values;
}

}  // namespace spolicy
