#include "spank/cli/replay/replayed.hpp"

#include "spank/policy/decide.hpp"
#include "spank/policy/facts/stated_site.hpp"

namespace spolicy {

Decision ReplayedPolicy::decide(const Submission& submission, Site& site, DecideOptions options,
                                MissingFacts& missing) const {
  options.cache = &cache;
  options.runs = [](const Rule& rule) { return rule.lints.empty(); };
  if (!options.makes_edit) {
    options.makes_edit = [](const Edit& edit) { return !variable_named(edit.option); };
  }
  Decision decision = spolicy::decide(policy, submission, site, options);
  if (policy.settings.mode == Mode::off) return decision;
  for (const std::size_t index : policy.lints) {
    decision.outcomes.at(index) = Outcome::unjudged;
    missing.insert("script");
  }
  return decision;
}

void note_missing_facts(Site& site, MissingFacts& missing) {
  site.add_function([&missing](Question question, std::string_view key) {
    if (std::string name = fact_that_answers(question, key); !name.empty())
      missing.insert(std::move(name));
    return Unknown{};
  });
}

}  // namespace spolicy
