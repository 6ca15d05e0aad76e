#include "spank/cli/replay/replay.hpp"

#include <algorithm>
#include <utility>

#include "spank/cli/replay/recorded_job.hpp"
#include "spank/policy/decide.hpp"
#include "spank/policy/facts/stated_site.hpp"

namespace spolicy {
namespace {

// Answers facts that a line did not record from --fact and --look-up, and notes those it cannot.
class FallbackSite final : public Site {
 public:
  FallbackSite(ReplaySetup& setup, const std::string& user, std::set<std::string>& missing)
      : setup_(setup), user_(user), missing_(missing) {}

  [[nodiscard]] bool is_cached(Question question, std::string_view key) const override {
    return setup_.stated.contains(fact_that_answers(question, key));
  }

  Answer ask(Question question, std::string_view key) override {
    const std::string name = fact_that_answers(question, key);
    if (const auto stated = setup_.stated.find(name); stated != setup_.stated.end()) {
      return stated->second;
    }
    Answer answer = Unknown{};
    if (setup_.snapshot && is_for_controller(question) &&
        source_of(question) != AnswerSource::submit_node) {
      answer = setup_.snapshot->ask(question, key);
    } else if (setup_.today) {
      answer = setup_.today->ask(
          user_, question == Question::listed_groups ? Question::groups : question, key);
    }
    if (std::holds_alternative<Unknown>(answer) && !name.empty()) missing_.insert(name);
    return answer;
  }

  Cluster* cluster(Question question) override {
    return setup_.snapshot && !is_cached(question, {}) ? &setup_.snapshot->records() : nullptr;
  }

 private:
  ReplaySetup& setup_;
  const std::string& user_;
  std::set<std::string>& missing_;
};

bool same_options(const Component& one, const Component& other) {
  return std::ranges::is_permutation(one.options, other.options,
                                     [](const GivenOption& a, const GivenOption& b) {
                                       return a.name == b.name && a.text == b.text;
                                     });
}

bool may_change_verdict(const Rule& rule) {
  return rule.kind != Rule::Kind::check || rule.level == Level::reject;
}

}  // namespace

struct Replay::Replayed {
  Record record;  // Without components.
  std::vector<Component> components;
  std::vector<Outcome> outcomes;
  bool undecided = false;

  [[nodiscard]] bool rejected() const { return record.verdict == Verdict::reject; }
};

Replay::Replay(ReplaySetup setup) : setup_(std::move(setup)), visibility_(setup_.policy) {
  if (!setup_.older) return;
  older_visibility_.emplace(*setup_.older);
  result_.changes.emplace();
}

Replay::Replayed Replay::evaluate(const ControllerVisibility& visibility, const Record& record) {
  const Policy& policy = visibility.policy();
  FallbackSite fallback(setup_, record.stamp->user, result_.missing_facts);
  RecordedJob job(record, fallback);
  const bool of_controller = record.stamp->gate == "controller";
  const auto knows = [&](const Fact& fact) {
    if (job.knows(fact) && (!of_controller || visibility.knows(fact, {}))) return true;
    result_.missing_facts.insert(fact.name);
    return false;
  };
  const auto runs = [](const Rule& rule) { return rule.lints.empty(); };
  // No line holds the job's environment.
  const auto makes_edit = [](const Edit& edit, bool /*is_changed*/) {
    return !variable_named(edit.option);
  };
  Decision decision = decide(policy, job.submission(), job,
                             {.runs = runs, .knows = knows, .makes_edit = makes_edit});

  const bool rejected = refuses(decision, OnError::allow);
  Replayed replayed{.record = {.stamp = record.stamp,
                               .verdict = rejected ? Verdict::reject : Verdict::accept,
                               .findings = std::move(decision.findings)},
                    .components = std::move(decision.components),
                    .outcomes = std::move(decision.outcomes)};
  for (auto& rewrite : decision.rewrites) replayed.record.rewrites.push_back({std::move(rewrite)});
  for (std::size_t i = 0; i < replayed.outcomes.size(); ++i) {
    const Rule& rule = policy.rules[i];
    Outcome& outcome = replayed.outcomes[i];
    if (!runs(rule) && policy.settings.mode != Mode::off) {
      outcome = Outcome::unjudged;
      result_.missing_facts.insert("script");
    }
    if (outcome == Outcome::unjudged && !rejected && may_change_verdict(rule) &&
        policy.settings.mode == Mode::enforce) {
      replayed.undecided = true;
    }
  }
  return replayed;
}

void Replay::count_unevaluated(const Replayed& replayed, std::size_t times) {
  if (replayed.undecided) result_.undecided += times;
  for (std::size_t i = 0; i < replayed.outcomes.size(); ++i) {
    const std::string& rule = setup_.policy.rules[i].name;
    if (replayed.outcomes[i] == Outcome::unjudged) result_.unjudged[rule] += times;
    if (replayed.outcomes[i] == Outcome::faulted) result_.faulted[rule] += times;
  }
}

void Replay::compare(const Replayed& before, const Replayed& after, std::size_t times) {
  VerdictChanges& changes = *result_.changes;
  if (before.rejected() == after.rejected()) {
    if (!after.rejected() &&
        !std::ranges::equal(before.components, after.components, same_options)) {
      changes.rewritten_differently += times;
    }
  } else if (before.undecided || after.undecided) {
    changes.not_compared += times;
  } else if (after.rejected()) {
    changes.newly_rejected.add(after.record, times);
  } else {
    changes.newly_accepted.add(before.record, times);
  }
}

void Replay::add(const Record& record, std::size_t times) {
  if (record.components.empty() || !command_named(record.stamp->command)) {
    result_.skipped += times;
    return;
  }
  const Replayed replayed = evaluate(visibility_, record);
  result_.summary.add(replayed.record, times);
  count_unevaluated(replayed, times);
  if (older_visibility_) compare(evaluate(*older_visibility_, record), replayed, times);
}

}  // namespace spolicy
