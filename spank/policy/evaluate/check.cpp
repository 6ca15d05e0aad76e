#include "spank/policy/evaluate/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "spank/policy/evaluate/firing.hpp"
#include "spank/policy/evaluate/key_filter.hpp"
#include "spank/policy/facts/templates.hpp"
#include "spank/policy/messages/problems.hpp"

namespace spolicy {
namespace {

MaybeBool meets_requirements(Job& job, const Rule& rule) {
  return rule.require.empty() ? MaybeBool{true} : holds_any(job, rule.require, MatchMode::require);
}

MaybeBool does_something_forbidden(Job& job, const Clause& forbid) {
  const MaybeBool found = true_of_any(forbid.entries, [&job](const Entry& entry) {
    return holds(job, entry, MatchMode::condition);
  });
  if (is_true(found) || !forbid.lua) return found;
  return either(found, holds(job, *forbid.lua));
}

// A check that has only a message fails whenever it applies.
MaybeBool breaks_check(Job& job, const Rule& rule) {
  if (!has_requirements(rule)) return {true};
  MaybeBool broken = negated(meets_requirements(job, rule));
  if (rule.limit) broken = either(broken, negated(holds(job, *rule.limit, MatchMode::limit)));
  if (rule.forbid) broken = either(broken, does_something_forbidden(job, *rule.forbid));
  return broken;
}

std::vector<FailedEntry> failed_entries_of(const std::vector<Problem>& problems) {
  std::vector<FailedEntry> all;
  for (const Problem& each : problems)
    all.insert(all.end(), each.failed.begin(), each.failed.end());
  return all;
}

// Lists what is wrong, entry by entry, with a job that is known to break the rule.
class ProblemFinder {
 public:
  ProblemFinder(Job& job, const Rule& rule) : job_(job), rule_(rule) {}

  std::vector<Problem> find() {
    if (rule_.require.size() == 1) {
      find_unmet(rule_.require.front(), MatchMode::require);
    } else if (is_false(resolve([this] { return meets_requirements(job_, rule_); }))) {
      for (const Clause& clause : rule_.require) find_unmet(clause, MatchMode::require);
      Problem whole = describe_alternatives(job_, rule_.require);
      whole.failed = failed_entries_of(problems_);
      problems_ = {std::move(whole)};
    }
    if (rule_.limit) find_unmet(*rule_.limit, MatchMode::limit);
    if (rule_.forbid) find_forbidden(*rule_.forbid);
    if (!has_requirements(rule_)) {
      for (const Clause& clause : rule_.when) find_forbidden(clause);
      // Only a limit or an unwanted option can be mended. A hint to leave a partition is no help.
      std::erase_if(problems_, [](const Problem& each) {
        const Entry* entry = each.failed.front().entry;
        return entry != nullptr && entry->matcher.has_choices();
      });
      for (Problem& problem : problems_) problem.hint.clear();
    }
    if (problems_.empty() && rule_.message) blame_lua();
    return std::move(problems_);
  }

 private:
  // A rule's own message replaces the list of problems, so then the list is not worth a look-up.
  template <class Attempt>
  auto resolve(const Attempt& attempt) -> decltype(attempt()) {
    return rule_.message ? attempt() : job_.evaluation.resolve(attempt);
  }

  // The rule is broken, and not by any other entry. So the expression need not run again.
  void blame_lua() {
    for (const Clause& clause : rule_.require) {
      if (clause.lua) add(describe_lua(job_, *clause.lua, true), {.lua = &*clause.lua});
    }
    const Clause* unwanted = rule_.forbid ? &*rule_.forbid : nullptr;
    if (!has_requirements(rule_) && rule_.when.size() == 1) unwanted = &rule_.when.front();
    if (unwanted == nullptr || !unwanted->lua) return;
    add(describe_lua(job_, *unwanted->lua, false), {.lua = &*unwanted->lua, .must_hold = false});
  }

  void add(Problem problem, FailedEntry failed) {
    problem.failed = {std::move(failed)};
    problems_.push_back(std::move(problem));
  }

  void find_unmet(const Clause& clause, MatchMode mode) {
    for (const Entry& entry : clause.entries) {
      const auto found = resolve([&] { return mismatch(job_, entry, mode); });
      if (!found.value) continue;
      add(job_.evaluation.options.only_counts ? Problem{.message = entry.fact.name}
                                              : describe_mismatch(job_, entry, *found.value),
          {.entry = &entry, .mismatch = found.value});
    }
    if (clause.lua && is_false(resolve([&] { return holds(job_, *clause.lua); }))) {
      add(describe_lua(job_, *clause.lua, true), {.lua = &*clause.lua});
    }
  }

  void find_forbidden(const Clause& clause) {
    for (const Entry& entry : clause.entries) {
      if (is_true(resolve([&] { return holds(job_, entry, MatchMode::condition); }))) {
        const auto value = matching_part(job_, entry);
        add(describe_forbidden(job_, entry, value),
            {&entry, nullptr, false, Mismatch{Mismatch::Kind::present, value}});
      }
    }
    if (clause.lua && is_true(resolve([&] { return holds(job_, *clause.lua); }))) {
      add(describe_lua(job_, *clause.lua, false), {.lua = &*clause.lua, .must_hold = false});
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
    whole.failed = failed_entries_of(problems);
    for (const Problem& each : problems) {
      if (!whole.origin) whole.origin = each.origin;
    }
    if (!whole.origin && !has_requirements(rule)) whole.origin = origin_of_condition(job, rule);
    problems = {std::move(whole)};
  }
  for (Problem& problem : problems) {
    if (rule.level == Level::note) problem = {std::move(problem.message)};
    if (rule.hint) problem.hint = fill_message(job, *rule.hint);
    builder.add_finding({rule.name, level, job.index, std::move(problem.message),
                         std::move(problem.hint), std::move(problem.origin),
                         std::move(problem.failed)});
  }
}

SubmittingHost submitting_host(Evaluation& evaluation) {
  const auto text = [&evaluation](Question question) {
    const auto value = evaluation.resolve([&] { return evaluation.ask(question, {}); }).value;
    return value ? std::optional(to_text(*value)) : std::nullopt;
  };
  return {.directory = [text] { return text(Question::workdir); },
          .user = [text] { return text(Question::user); },
          .path = [&evaluation](const std::string& path) { return evaluation.path_state(path); },
          .has_variable =
              [&evaluation](std::string_view name) {
                const auto& [value, unknown] = evaluation.ask(Question::env, name);
                return unknown == nullptr ? std::optional(value.has_value()) : std::nullopt;
              }};
}

class Checker {
 public:
  Checker(DecisionBuilder& builder, const CheckFilter& counts)
      : builder_(builder), counts_(counts) {}

  void run_check(Job& job, const Rule& rule) {
    const auto level = level_if_fired(job, rule, [&] { return breaks_check(job, rule); });
    if (level) report_problems(builder_, job, rule, *level);
  }

  void run_on_each_variant(Evaluation& evaluation, const auto& is_wanted) {
    const std::vector<Component>& components = builder_.decision.components;
    for (std::size_t index = 0; index < components.size() && !only_job_; ++index) {
      const auto variants = variants_at_each_end(components[index]);
      if (components.size() == 1 && variants.size() == 1) {
        only_job_.emplace(evaluation, index, components[index], only_variant_ = variants.front());
        break;
      }
      for (const JobVariant& variant : variants) {
        Job job(evaluation, index, components[index], variant);
        run_on(job, is_wanted);
      }
    }
    if (only_job_) run_on(*only_job_, is_wanted);
  }

  // A lint reads the whole submission at once, and the rule's `when` then runs on each mistake.
  void run_lints(Evaluation& evaluation, const Rule& rule) {
    builder_.note_outcome(rule, Outcome::passed);
    const SubmittingHost host = submitting_host(evaluation);
    for (const Lint* lint : rule.lints) {
      const bool only_warns = lint->kind == Lint::Kind::guess && !rule.names_lints;
      const Level strictest = std::max(rule.lint_level, only_warns ? Level::warn : Level::reject);
      for (Mistake& mistake : lint->find(evaluation.submission, host)) {
        const Component& component = builder_.decision.components.at(mistake.component);
        for (const JobVariant& variant : variants_at_each_end(component)) {
          Job job(evaluation, mistake.component, component, variant);
          const auto level = level_if_fired(job, rule, [] { return MaybeBool{true}; });
          if (!level) continue;
          builder_.add_finding({rule.name, std::max(*level, strictest), job.index,
                                fmt::format("{} ({})", mistake.message, lint->name),
                                std::move(mistake.hint), mistake.origin});
          break;
        }
      }
    }
  }

 private:
  void run_on(Job& job, const auto& is_wanted) {
    const Evaluation& evaluation = job.evaluation;
    const Policy& policy = evaluation.policy;
    builder_.check_time();
    for (const Rule& check : policy.site_option_checks) {
      if (is_wanted(check) && evaluation.runs(check)) run_check(job, check);
    }
    KeyFilter filter(job);
    for (const IndexedRule& check : policy.checks) {
      const Rule& rule = policy.rules[check.index];
      if (!is_wanted(rule) || !evaluation.runs(rule)) continue;
      if (const auto outcome = filter.outcome_of(check)) {
        builder_.note_outcome(check.index, *outcome);
      } else {
        run_check(job, rule);
      }
    }
  }

  template <class Breaks>
  std::optional<Level> level_if_fired(Job& job, const Rule& rule, const Breaks& breaks) {
    const Firing firing = evaluate_rule(builder_, job, rule, breaks);
    if (!is_false(firing.fires) && !counts_(job, rule)) {
      builder_.check_time();  // No fact seems to change once the time is used up.
      return std::nullopt;
    }
    if (!note_firing(builder_, job, rule, firing)) return std::nullopt;
    // An exemption that has a fault might have covered this job, so the job is only warned.
    const bool may_be_exempt = firing.fires.unknown != nullptr && !rule.must_hold;
    return may_be_exempt && rule.level == Level::reject ? Level::warn : rule.level;
  }

  DecisionBuilder& builder_;
  const CheckFilter& counts_;
  // Most jobs have one variant, whose facts then serve every stage.
  JobVariant only_variant_;
  std::optional<Job> only_job_;
};

}  // namespace

bool any_check_refuses(DecisionBuilder& builder, Evaluation& evaluation, std::size_t index) {
  const Policy& policy = evaluation.policy;
  const Component& component = builder.decision.components.at(index);
  for (const JobVariant& variant : variants_at_each_end(component)) {
    Job job(evaluation, index, component, variant);
    KeyFilter filter(job);
    for (const IndexedRule& check : policy.checks) {
      const Rule& rule = policy.rules[check.index];
      if (rule.level != Level::reject || !evaluation.runs(rule) || filter.outcome_of(check))
        continue;
      const auto breaks = [&] { return breaks_check(job, rule); };
      if (is_true(evaluate_rule(builder, job, rule, breaks).fires)) return true;
    }
  }
  return false;
}

void run_checks(DecisionBuilder& builder, Evaluation& evaluation, const CheckFilter& counts) {
  const Policy& policy = evaluation.policy;
  if (evaluation.submission.components.empty()) return;  // A [[test]] of a step.
  Checker checker(builder, counts);
  for (const std::size_t index : policy.lints) {
    const Rule& rule = policy.rules[index];
    if (!evaluation.runs(rule)) continue;
    builder.run_stage([&](const Rule& each) { return &each == &rule; },
                      [&] { checker.run_lints(evaluation, rule); });
  }
  // Those that can refuse go first, so that no warning uses up their time.
  for (const bool can_refuse : {true, false}) {
    const auto is_in_stage = [can_refuse](const Rule& rule) {
      return rule.kind == Rule::Kind::check && (rule.level == Level::reject) == can_refuse;
    };
    const auto has_check = [&](const IndexedRule& each) {
      return is_in_stage(policy.rules[each.index]);
    };
    if (!can_refuse && std::ranges::none_of(policy.checks, has_check)) continue;
    builder.run_stage(is_in_stage, [&] { checker.run_on_each_variant(evaluation, is_in_stage); });
  }
}

}  // namespace spolicy
