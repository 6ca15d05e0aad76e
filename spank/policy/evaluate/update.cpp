#include "spank/policy/evaluate/update.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "spank/policy/evaluate/firing.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/facts/list_facts.hpp"

namespace spolicy {
namespace {

// An unknown value counts as absent here.
std::vector<std::optional<Value>> values_across_variants(Evaluation& evaluation, std::size_t index,
                                                         const Component& component,
                                                         const Fact& fact) {
  std::vector<std::optional<Value>> values;
  for (const JobVariant& variant : variants_at_each_end(component)) {
    Job job(evaluation, index, component, component, variant);
    auto [value, unknown] = evaluation.resolve([&] { return job.compute(fact); });
    if (unknown != nullptr) value.reset();
    if (values.empty() || values.back() != value) values.push_back(value);
  }
  return values;
}

bool depends_on_options(const Fact& fact) {
  if (!options_behind(fact).empty()) return true;
  const auto question = fact.row->source.question;
  return question && is_of_partition(*question);
}

}  // namespace

List changed_facts(Evaluation& evaluation, const Submission& before, std::size_t component) {
  const Component& earlier = before.components.at(component);
  const Component& later = evaluation.submission.components.at(component);
  std::set<std::string> seen;
  List changed;
  for (const Component* side : {&earlier, &later}) {
    std::vector<Fact> facts = facts_of(evaluation.policy, *side);
    for (const GivenOption& given : side->options) {
      auto fact = find_option_fact(evaluation.policy, given.name, Fact::Kind::given);
      if (fact) facts.push_back(*std::move(fact));
    }
    for (const Fact& fact : facts) {
      if (seen.insert(fact.name).second && depends_on_options(fact) &&
          values_across_variants(evaluation, component, earlier, fact) !=
              values_across_variants(evaluation, component, later, fact)) {
        changed.push_back(fact.name);
      }
    }
  }
  std::ranges::sort(changed);
  return changed;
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
  if (std::ranges::any_of(read, has_changed)) return true;

  const Component& earlier = before.components.at(job.index);
  return std::ranges::all_of(variants_at_each_end(earlier), [&](const JobVariant& variant) {
    Job earlier_job(evaluation, job.index, earlier, earlier, variant);
    return is_true(evaluation.resolve([&] { return is_exempt(builder, earlier_job, check); }));
  });
}

}  // namespace spolicy
