#include "spank/cli/replay/replayed.hpp"

#include "spank/policy/decide.hpp"

namespace spolicy {

Decision decide_past_job(const Policy& policy, const Submission& submission, Site& site,
                         DecideOptions options, MissingFacts& missing) {
  options.runs = [](const Rule& rule) { return rule.lints.empty(); };
  if (!options.makes_edit) {
    options.makes_edit = [](const Edit& edit) { return !variable_named(edit.option); };
  }
  Decision decision = decide(policy, submission, site, options);
  if (policy.settings.mode == Mode::off) return decision;
  for (const std::size_t index : policy.lints) {
    decision.outcomes.at(index) = Outcome::unjudged;
    missing.insert("script");
  }
  return decision;
}

}  // namespace spolicy
