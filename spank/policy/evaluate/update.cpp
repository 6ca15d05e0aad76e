#include "spank/policy/evaluate/update.hpp"

#include <algorithm>

#include "spank/policy/facts/list_facts.hpp"

namespace spolicy {
namespace {

// Its value for each choice. A gap counts as no value.
std::vector<std::optional<Value>> values_across_choices(Evaluation& evaluation, std::size_t index,
                                                        const Component& component,
                                                        const Fact& fact) {
  std::vector<std::optional<Value>> values;
  for (const JobVariant& choice : choices_at_each_end(component)) {
    Job job(evaluation, index, component, component, choice);
    auto reading = evaluation.settle([&] { return job.read(fact); });
    if (reading.gap) reading.value.reset();
    if (values.empty() || values.back() != reading.value) values.push_back(reading.value);
  }
  return values;
}

bool follows_from_options(const Fact& fact) {
  return !options_behind(fact).empty() || fact.name.starts_with("partition_info.");
}

}  // namespace

List changed_facts(Evaluation& evaluation, std::size_t component) {
  const Component& before = evaluation.gate.before->components.at(component);
  const Component& after = evaluation.submission.components.at(component);
  List names = names_worth_reading(before);
  const List more = names_worth_reading(after);
  names.insert(names.end(), more.begin(), more.end());
  for (const auto* side : {&before, &after}) {
    for (const GivenOption& given : side->options) names.push_back("--" + given.name);
  }
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  std::erase_if(names, [&](const std::string& name) {
    const auto fact = find_fact(evaluation.policy, name);
    return !fact || !follows_from_options(*fact) ||
           values_across_choices(evaluation, component, before, *fact) ==
               values_across_choices(evaluation, component, after, *fact);
  });
  return names;
}

bool update_concerns(DecisionBuilder& builder, Job& job, const Rule& rule) {
  Evaluation& evaluation = job.evaluation;
  const List& changed = evaluation.changed.at(job.index);
  List read = evaluation.facts_seen;
  for (const Fact& fact : facts_read(evaluation.policy, rule)) read.push_back(fact.name);
  if (std::any_of(read.begin(), read.end(), [&changed](const std::string& name) {
        return name == "changed" || std::binary_search(changed.begin(), changed.end(), name);
      })) {
    return true;
  }
  const Component& before = evaluation.gate.before->components.at(job.index);
  const auto choices = choices_at_each_end(before);
  return std::all_of(choices.begin(), choices.end(), [&](const JobVariant& choice) {
    Job earlier(evaluation, job.index, before, before, choice);
    return is_true(evaluation.settle([&] { return builder.is_exempt(earlier, rule); }));
  });
}

}  // namespace spolicy
