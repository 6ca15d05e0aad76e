#include "spank/policy/evaluate/update.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "spank/policy/evaluate/firing.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/facts/list_facts.hpp"

namespace spolicy {
namespace {

// For each fact, its values across the component's variants. An unknown value counts as absent.
using ValuesByFact = std::vector<std::vector<std::optional<Value>>>;
ValuesByFact values_across_variants(Evaluation& evaluation, std::size_t index,
                                    const Component& component,
                                    const std::vector<const Fact*>& facts) {
  ValuesByFact all(facts.size());
  for (const JobVariant& variant : variants_at_each_end(component)) {
    Job job(evaluation, index, component, component, variant);
    for (std::size_t at = 0; at < facts.size(); ++at) {
      auto [value, unknown] = evaluation.resolve([&] { return job.compute(*facts[at]); });
      if (unknown != nullptr) value.reset();
      if (all[at].empty() || all[at].back() != value) all[at].push_back(std::move(value));
    }
  }
  return all;
}

bool is_read(const Policy& policy, const Fact& fact) {
  const auto lists_it = [&fact](const std::vector<Fact>& facts) {
    return std::ranges::count(facts, fact.row, &Fact::row) > 0;
  };
  return lists_it(policy.facts) || std::ranges::any_of(lua_expressions(policy), [&](auto* lua) {
           return lists_it(lua->indirect.facts);
         });
}

bool names_updates(const Clause& clause) {
  return std::ranges::any_of(clause.entries, [](const Entry& entry) {
    return entry.fact.name == "command" &&
           std::ranges::count(entry.matcher.values, Value(std::string(update_command))) > 0;
  });
}

}  // namespace

List changed_facts(Evaluation& evaluation, const Submission& before, std::size_t component) {
  const Component& earlier = before.components.at(component);
  const Component& later = evaluation.submission.components.at(component);
  std::vector<Fact> of_options;
  for (const Component* side : {&earlier, &later}) {
    std::ranges::move(facts_of(evaluation.policy, *side, evaluation.submission.release),
                      std::back_inserter(of_options));
    for (const GivenOption& given : side->options) {
      auto fact = find_option_fact(evaluation.policy, given.name, Fact::Kind::given);
      if (fact) of_options.push_back(*std::move(fact));
    }
  }
  std::vector<const Fact*> facts;
  facts.reserve(of_options.size() + table_facts().size());
  for (const Fact& fact : of_options) facts.push_back(&fact);
  for (const Fact& fact : table_facts()) {
    // A fact that follows from others matters only to a rule that reads or names it.
    if (depends_on_options(fact) &&
        (!fact.follows_from_others() || is_read(evaluation.policy, fact)))
      facts.push_back(&fact);
  }
  for (const Fact& fact : evaluation.policy.facts) {
    if (fact.site() != nullptr && depends_on_options(fact)) facts.push_back(&fact);
  }
  const ValuesByFact old_values = values_across_variants(evaluation, component, earlier, facts);
  const ValuesByFact new_values = values_across_variants(evaluation, component, later, facts);
  std::set<std::string> changed;
  for (std::size_t at = 0; at < facts.size(); ++at) {
    if (old_values[at] != new_values[at]) changed.insert(facts[at]->name);
  }
  return {changed.begin(), changed.end()};
}

bool update_affects(DecisionBuilder& builder, const LuaSandbox& lua, const Submission& before,
                    Job& job, const Rule& check) {
  Evaluation& evaluation = job.evaluation;
  std::vector<const Fact*> read = facts_read(check);
  for (const Clause* clause : clauses_of(check)) {
    if (clause->lua) std::ranges::copy(lua.facts_read_by(*clause->lua), std::back_inserter(read));
  }
  const auto has_changed = [&](const Fact* fact) {
    return fact->details().allowed == AllowedValues::fact_names ||
           std::ranges::binary_search(evaluation.changed.at(job.index), fact->name);
  };
  read = with_inputs(std::move(read));
  if (std::ranges::any_of(read, has_changed)) return true;
  // A check on updates that reads nothing which could change is meant for each of them.
  if ((std::ranges::any_of(check.when, names_updates) ||
       (check.forbid && names_updates(*check.forbid))) &&
      std::ranges::none_of(read, [](const Fact* fact) { return depends_on_options(*fact); })) {
    return true;
  }
  const Component& earlier = before.components.at(job.index);
  // A fact that is unknown both before and after may have changed with the options behind it.
  const auto may_have_changed = [&](const Fact* fact) {
    const auto differs = [&](std::string_view option) {
      return earlier.text(option) != job.current.text(option);
    };
    return (differs("partition") || std::ranges::any_of(options_behind(*fact), differs)) &&
           depends_on_options(*fact) &&
           evaluation.resolve([&] { return job.compute(*fact); }).unknown != nullptr;
  };
  if (check.must_hold && std::ranges::any_of(read, may_have_changed)) return true;
  return std::ranges::all_of(variants_at_each_end(earlier), [&](const JobVariant& variant) {
    Job earlier_job(evaluation, job.index, earlier, earlier, variant);
    return is_true(evaluation.resolve([&] { return is_exempt(builder, earlier_job, check); }));
  });
}

}  // namespace spolicy
