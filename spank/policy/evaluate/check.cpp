#include "spank/policy/evaluate/check.hpp"

#include <fmt/core.h>

#include "spank/policy/evaluate/match.hpp"
#include "spank/policy/evaluate/update.hpp"
#include "spank/policy/facts/templates.hpp"
#include "spank/policy/messages/problems.hpp"

namespace spolicy {
namespace {

MaybeBool meets_requirements(Job& job, const Rule& rule) {
  return rule.require.empty() ? MaybeBool{true} : holds_any(job, rule.require, Use::require);
}

MaybeBool does_something_forbidden(Job& job, const Clause& forbid) {
  MaybeBool found = true_of_any(
      forbid.entries, [&job](const Entry& entry) { return holds(job, entry, Use::condition); });
  if (is_true(found) || !forbid.lua) return found;
  return either(std::move(found), holds(job, *forbid.lua));
}

MaybeBool breaks_demands(Job& job, const Rule& rule) {
  if (!has_demands(rule)) return {true};
  MaybeBool broken = negated(meets_requirements(job, rule));
  if (rule.limit) broken = either(broken, negated(holds(job, *rule.limit, Use::limit)));
  if (rule.forbid) broken = either(broken, does_something_forbidden(job, *rule.forbid));
  return broken;
}

// What is wrong with a job that is known to break the rule, entry by entry.
class ProblemFinder {
 public:
  ProblemFinder(Job& job, const Rule& rule) : job_(job), rule_(rule) {}

  std::vector<Problem> find() {
    if (rule_.require.size() == 1) {
      find_unmet(rule_.require.front(), Use::require);
    } else if (is_false(settle([this] { return meets_requirements(job_, rule_); }))) {
      problems_.push_back(word_alternatives(job_, rule_.require));
    }
    if (rule_.limit) find_unmet(*rule_.limit, Use::limit);
    if (rule_.forbid) find_forbidden(*rule_.forbid);
    return std::move(problems_);
  }

 private:
  // A rule's own message stands for all its problems, so listing them is worth no look-up.
  template <class Attempt>
  auto settle(const Attempt& attempt) -> decltype(attempt()) {
    return rule_.message ? attempt() : job_.evaluation.settle(attempt);
  }

  void find_unmet(const Clause& clause, Use use) {
    for (const Entry& entry : clause.entries) {
      const auto found = settle([&] { return mismatch(job_, entry, use); });
      if (found.value) problems_.push_back(word_mismatch(job_, entry, *found.value));
    }
    if (clause.lua && is_false(settle([&] { return holds(job_, *clause.lua); }))) {
      problems_.push_back(word_lua(*clause.lua, true));
    }
  }

  void find_forbidden(const Clause& clause) {
    for (const Entry& entry : clause.entries) {
      if (is_true(settle([&] { return holds(job_, entry, Use::condition); }))) {
        problems_.push_back(word_forbidden(job_, entry));
      }
    }
    if (clause.lua && is_true(settle([&] { return holds(job_, *clause.lua); }))) {
      problems_.push_back(word_lua(*clause.lua, false));
    }
  }

  Job& job_;
  const Rule& rule_;
  std::vector<Problem> problems_;
};

void report_problems(DecisionBuilder& builder, Job& job, const Rule& rule, Level level) {
  std::vector<Problem> problems = ProblemFinder(job, rule).find();
  if (rule.message || problems.empty()) {
    Problem whole = problems.empty() ? Problem{} : problems.front();
    whole.message = rule.message ? fill_message(job, *rule.message) : "the job breaks this rule";
    if (!whole.origin) whole.origin = origin_of_condition(job, rule);
    problems = {std::move(whole)};
  }
  for (Problem& problem : problems) {
    if (rule.hint) problem.hint = fill_message(job, *rule.hint);
    builder.add_finding({rule.name, level, job.index, std::move(problem.message),
                         std::move(problem.hint), std::move(problem.origin)});
  }
}

// The level at which the rule fires, if it applies, `breaks` holds and no exemption does.
template <class Breaks>
std::optional<Level> judge_check(DecisionBuilder& builder, Job& job, const Rule& rule,
                                 const Breaks& breaks) {
  MaybeBool applied;
  MaybeBool broken;
  job.evaluation.facts_seen.clear();
  const MaybeBool fires = job.evaluation.settle([&] {
    applied = applies(job, rule);
    broken = is_false(applied) ? applied : both(applied, breaks());
    if (is_false(broken)) return broken;
    const std::size_t own_facts = job.evaluation.facts_seen.size();
    const MaybeBool exempt = builder.is_exempt(job, rule);
    job.evaluation.facts_seen.resize(own_facts);
    return both(broken, negated(exempt));
  });
  if (is_false(fires)) {
    const Outcome held = is_false(broken) ? Outcome::passed : Outcome::exempted;
    builder.reach(rule, is_false(applied) ? Outcome::not_applicable : held);
    return std::nullopt;
  }
  if (job.evaluation.gate.before != nullptr && !update_concerns(builder, job, rule)) {
    return std::nullopt;
  }
  if (fires.gap && (broken.gap || fires.gap->kind != Gap::Kind::fault)) {
    builder.give_up(rule, broken.gap ? *broken.gap : *fires.gap);
    return std::nullopt;
  }
  builder.reach(rule, Outcome::fired);
  if (!fires.gap) return rule.level;
  // The exemption is at fault, and it might have covered this job.
  builder.add_fault(rule, fires.gap->fault);
  return rule.level == Level::reject ? Level::warn : rule.level;
}

}  // namespace

void run_check(DecisionBuilder& builder, Job& job, const Rule& rule) {
  if (!has_demands(rule) && !rule.lints.empty()) return;
  const auto level = judge_check(builder, job, rule, [&] { return breaks_demands(job, rule); });
  if (level) report_problems(builder, job, rule, *level);
}

void run_lints(DecisionBuilder& builder, Evaluation& evaluation, const Rule& rule) {
  if (rule.lints.empty()) return;
  builder.reach(rule, Outcome::passed);
  for (const Lint* lint : rule.lints) {
    for (Mistake& mistake : lint->find(evaluation.submission)) {
      const Component& component = builder.decision.components.at(mistake.component);
      for (const JobVariant& choice : choices_at_each_end(component)) {
        Job job(evaluation, mistake.component, component, choice);
        const auto level = judge_check(builder, job, rule, [] { return MaybeBool{true}; });
        if (!level) continue;
        builder.add_finding({rule.name, std::max(*level, rule.lint_level), job.index,
                             fmt::format("{} ({})", mistake.message, lint->name),
                             std::move(mistake.hint), mistake.origin});
        break;
      }
    }
  }
}

}  // namespace spolicy
