// Judges a job from sacct in each spelling that the user may have typed. A rule that gives the same
// result for all of them is judged, and any other rule is not.
#include <algorithm>

#include "parser/conflicts/exclusive_options.hpp"
#include "spank/cli/replay/replayed.hpp"
#include "spank/cli/sacct/sacct_answers.hpp"

namespace spolicy {
namespace {

// A request that is too small in one spelling and too large in another may be right in between.
bool fail_alike(const Finding& one, const Finding& other) {
  const auto is_alike = [](const FailedEntry& a, const FailedEntry& b) {
    return a.entry == b.entry &&
           (!a.mismatch || !b.mismatch || a.mismatch->kind == b.mismatch->kind);
  };
  return one.rule == other.rule &&
         (one.failed.empty() ||
          std::ranges::find_first_of(one.failed, other.failed, is_alike) != one.failed.end());
}

bool is_open(Outcome outcome) {
  return outcome == Outcome::unjudged || outcome == Outcome::left_to_controller;
}

class SacctJudge {
 public:
  SacctJudge(ReplayedPolicy& replayed, const SacctJob& job, const PastRequest& request,
             Site& fallback, MissingFacts& missing)
      : replayed_(replayed),
        request_(request),
        record_(job, request, policy_),
        fallback_(fallback),
        missing_(missing) {
    site_.add(record_);
    site_.add_sources_of(fallback);
    site_.add_function([this](Question question, std::string_view key) {
      return record_.recorded_default(question, key);
    });
  }

  Replayed run() {
    std::vector<std::size_t> spellings(request_.alternatives.size());
    replayed_.spellings.start(request_);
    replayed_.spellings.needs_judging(spellings);
    Replayed result{decide_with(spellings)};
    // A later spelling may lead a rule to an option that no earlier one did.
    for (OptionSet varied; varied != read_;) {
      varied = read_;
      while (advance(spellings, varied)) {
        if (replayed_.spellings.needs_judging(spellings))
          keep_common(result.decision, decide_with(spellings));
      }
    }
    drop_unjudged(result.decision);
    result.read_gpus = (read_ & gpu_option_set()).any();
    result.undecided = !result.rejected() && policy_.settings.mode == Mode::enforce &&
                       (is_refused_in_some_spelling_ || has_open_check(result.decision));
    return result;
  }

 private:
  // Steps through every combination of the alternatives for these options, and back to the first.
  bool advance(std::vector<std::size_t>& spellings, const OptionSet& varied) const {
    for (std::size_t at = 0; at < spellings.size(); ++at) {
      const Alternatives& each = request_.alternatives[at];
      if ((each.options & varied).none()) continue;
      if (++spellings[at] < each.spellings.size()) return true;
      spellings[at] = 0;
    }
    return false;
  }

  bool knows(const Fact& fact) {
    read_ |= options_to_vary(fact,
                             has_moved_ ? OptionSet() : options_same_as_default(policy_, request_));
    if (record_.knows(fact, fallback_) &&
        (fact.kind == Fact::Kind::given || (options_of(fact) & unclear_).none()))
      return true;
    missing_.insert(fact.name);
    return false;
  }

  bool makes_edit(const Edit& edit) {
    if (variable_named(edit.option)) return false;
    static const OptionSet defaults = option_set("time qos");
    read_ |= option_set(edit.option);
    if (moves_job(edit)) {
      has_moved_ = true;
      read_ |= defaults;
    }
    return true;
  }

  // Whether a rewrite changes an option depends on what the user gave.
  [[nodiscard]] bool edits_unknown_option(const Rule& rule) const {
    return std::ranges::any_of(rule.edits, [this](const Edit& edit) {
      return variable_named(edit.option) || (option_set(edit.option) & ~request_.recorded).any();
    });
  }

  Decision decide_with(const std::vector<std::size_t>& spellings) {
    const Submission submission = submission_with(request_, spellings);
    const DecideOptions options{.knows = [this](const Fact& fact) { return knows(fact); },
                                .makes_edit = [this](const Edit& edit) { return makes_edit(edit); },
                                .quick_messages = true,
                                .only_counts = true};
    for (unclear_.reset();;) {
      Decision decision = replayed_.decide(submission, site_, options, missing_);
      const OptionSet before = unclear_;
      for (const std::size_t index : policy_.rewrites) {
        const Rule& rule = policy_.rules[index];
        Outcome& outcome = decision.outcomes[index];
        if (is_open(outcome)) note_unclear(rule);
        if (outcome >= Outcome::passed && outcome != Outcome::faulted && edits_unknown_option(rule))
          outcome = Outcome::unjudged;
      }
      if (unclear_ != before) continue;
      is_refused_in_some_spelling_ =
          is_refused_in_some_spelling_ || refuses(decision, OnError::allow);
      return decision;
    }
  }

  // The rule may have changed these options, or not.
  void note_unclear(const Rule& rule) {
    for (const Edit& edit : rule.edits) {
      if (variable_named(edit.option) || rule.level == Level::audit) continue;
      unclear_ |= option_set(edit.option);
      for (const auto other : alternative_options(edit.option)) unclear_ |= option_set(other);
    }
  }

  void keep_common(Decision& decision, const Decision& other) {
    for (std::size_t index = 0; index < decision.outcomes.size(); ++index) {
      Outcome& outcome = decision.outcomes[index];
      const Outcome theirs = other.outcomes[index];
      const bool differs = (outcome == Outcome::fired) != (theirs == Outcome::fired);
      const bool has_faulted = std::max(outcome, theirs) == Outcome::faulted;
      if (differs) note_typed_facts(policy_.rules[index]);
      outcome = !has_faulted && (differs || is_open(theirs)) ? Outcome::unjudged
                                                             : std::max(outcome, theirs);
    }
    std::erase_if(decision.findings, [&](const Finding& finding) {
      const auto is_alike = [&](const Finding& theirs) { return fail_alike(finding, theirs); };
      if (std::ranges::any_of(other.findings, is_alike)) return false;
      if (const Rule* rule = find_rule(policy_, finding.rule); rule != nullptr && rule->index)
        decision.outcomes[*rule->index] = Outcome::unjudged;
      return true;
    });
  }

  void note_typed_facts(const Rule& rule) {
    const auto note = [this](const std::string& name, const OptionSet& options) {
      const auto varies = [&](const Alternatives& each) {
        return each.spellings.size() > 1 && (each.options & options).any();
      };
      if (std::ranges::any_of(request_.alternatives, varies)) missing_.insert(name);
    };
    for (const Fact* fact : facts_read(rule)) {
      if (fact->details().names != NameKind::partition) note(fact->name, options_of(*fact));
    }
    for (const Edit& edit : rule.edits) note("--" + edit.option, option_set(edit.option));
  }

  void drop_unjudged(Decision& decision) const {
    const auto is_unjudged = [&](const auto& each) {
      const Rule* rule = find_rule(policy_, each.rule);
      return rule != nullptr && rule->kind == Rule::Kind::rewrite &&
             is_open(decision.outcomes[rule->index.value()]);
    };
    std::erase_if(decision.rewrites, is_unjudged);
    std::erase_if(decision.findings, is_unjudged);
  }

  [[nodiscard]] bool has_open_check(const Decision& decision) const {
    const auto may_reject = [&](const Rule& rule) {
      return is_open(decision.outcomes[rule.index.value()]) && rule.kind == Rule::Kind::check &&
             rule.level == Level::reject && !gives_only_warnings(rule);
    };
    const auto may_be_wrong = [this](const SiteOption& option) {
      return option.match && !request_.is_whole_line &&
             request_.submission.components.front().find("site-" + option.name) == nullptr;
    };
    return std::ranges::any_of(policy_.rules, may_reject) ||
           std::ranges::any_of(policy_.options, may_be_wrong);
  }

  ReplayedPolicy& replayed_;
  const Policy& policy_ = replayed_.policy;
  const PastRequest& request_;
  SacctAnswers record_;
  Site& fallback_;
  Site site_;
  MissingFacts& missing_;
  OptionSet read_;     // The options that the rules have gone by.
  OptionSet unclear_;  // Those that a rewrite which could not be judged may have changed.
  bool has_moved_ = false;
  bool is_refused_in_some_spelling_ = false;
};

}  // namespace

Replayed replay_sacct_job(ReplayedPolicy& replayed, const SacctJob& job, const PastRequest& request,
                          Site& fallback, MissingFacts& missing) {
  return SacctJudge(replayed, job, request, fallback, missing).run();
}

}  // namespace spolicy
