#include "spank/policy/facts/list_facts.hpp"

#include <algorithm>
#include <string>

#include "parser/values/cursor.hpp"
#include "parser/values/resources.hpp"
#include "spank/cluster/request/amounts.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/facts/fact_table.hpp"
#include "spank/policy/facts/job.hpp"
#include "spank/policy/facts/stated_site.hpp"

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

const std::vector<Fact>& table_facts() {
  // It is never destroyed, since a thread of slurmctld may still use it while the process exits.
  static const auto* const facts = [] {
    auto* all = new std::vector<Fact>;
    for (const FactRow& row : all_facts()) {
      if (!row.is_family()) all->push_back(fact_of_row(row));
    }
    return all;
  }();
  return *facts;
}

std::vector<Fact> facts_of(const Policy& policy, const Component& component, Release release) {
  std::vector<Fact> facts;
  facts.reserve(component.options.size() + 2);
  for (const GivenOption& given : component.options) {
    if (find_fact_row(bare_name(given.name)) != nullptr) continue;
    add_fact(facts, find_option_fact(policy, given.name, Fact::Kind::option));
  }
  if (component.find("hint") != nullptr || component.find("extra-node-info") != nullptr) {
    for (const std::string_view option : topology_options)
      add_fact(facts, find_option_fact(policy, option, Fact::Kind::option));
  }
  for (const std::string_view option : options_for_gres) {
    const auto text = counts_gpus(option) ? std::nullopt : component.text(option);
    if (text) add_family(facts, policy, "gres.", gres_in_option(option, *text, release));
  }
  for (const auto* option : {"licenses", "resources"}) {
    add_family(facts, policy, "licenses.", parse_licenses(component.text(option).value_or("")));
  }
  return facts;
}

void list_facts(Evaluation& evaluation, std::size_t index, Decision& decision) {
  const Component& component = decision.components.at(index);
  const Policy& policy = evaluation.policy;
  std::vector<Fact> facts = facts_of(policy, component, evaluation.submission.release);
  for (const SiteOption& option : policy.options) {
    add_fact(facts, find_option_fact(policy, "site-" + option.name, Fact::Kind::option));
  }
  for (const auto& key : evaluation.keys_answered(Question::node_extra_key)) {
    add_fact(facts, find_fact(policy, "submit_node.extra." + key));
  }
  // A table has no one row for a job that lists several partitions.
  const auto lists_several = [&](auto option) {
    return has_part(component.text(option).value_or(""), ",");
  };
  if (evaluation.options.report > FactReport::for_audit && !lists_several("partition") &&
      !lists_several("qos")) {
    for (const auto& [name, own] : policy.site_facts) facts.push_back(fact_of_row(own->row));
  }
  // Without a variant, a list of partitions shows whole, and no one partition's facts show.
  const JobVariant whole_job;
  Job job(evaluation, index, component, whole_job);
  FactValues& values = decision.facts.emplace_back();
  std::vector<const FactRow*>& absent = decision.absent_facts.emplace_back();
  const auto list = [&](const Fact& fact) {
    if (fact.is_secret()) return;
    const auto compute = [&] { return job.compute(fact); };
    const bool look_up =
        evaluation.options.report == FactReport::all || fact.details().always_listed;
    auto [value, unknown] = look_up                  ? evaluation.resolve(compute)
                            : fact.site() != nullptr ? evaluation.with_lua(compute)
                                                     : compute();
    if (unknown != nullptr) return;
    if (!value) {
      const bool from_site =
          can_be_stated(fact) && (fact.row->source.read == nullptr ||
                                  domain_of(*fact.row->source.question) == Domain::accounting);
      if (from_site && !fact.row->is_family()) absent.push_back(fact.row);
    } else if (*value != Value(List{})) {
      values.insert_or_assign(fact.name, *std::move(value));
    }
  };
  std::ranges::for_each(table_facts(), list);
  std::ranges::for_each(facts, list);
}

}  // namespace spolicy
