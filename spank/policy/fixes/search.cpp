#include "spank/policy/fixes/search.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "parser/options/option_table.hpp"
#include "spank/policy/fixes/candidates.hpp"
#include "spank/policy/lua/sandbox.hpp"

namespace spolicy {
namespace {

constexpr std::size_t most_trials_for_finding = 400;
// A fix may need another fix, as a GPU may need a type, and that one a third.
constexpr int most_further_fixes = 3;

JobEdits with_changes(JobEdits edits, std::size_t component,
                      const std::vector<OptionChange>& changes) {
  for (const OptionChange& change : changes) edits[{component, change.option}] = change;
  return edits;
}

// Finds the value nearest to an option's own with which an objection is gone.
class NumberSearch {
 public:
  NumberSearch(Trials& trials, const TriedJob& job, const Objection& objection,
               const NumberChange& change)
      : trials_(trials),
        job_(job),
        objection_(objection),
        change_(change),
        step_(change.direction == Direction::lower ? -1 : 1) {}

  // The nearest first. There are several if a round value is close, or Slurm refuses the nearest.
  std::vector<Tried> find() {
    const auto nearest = nearest_past();
    if (!nearest) return {};
    std::vector<Tried> found;
    if (const Count round = rounded(*nearest); round != *nearest) found.push_back(with(round));
    // Slurm refuses some values for being no multiple of another.
    constexpr Count most_steps = 8;
    for (Count value = *nearest; value > 0 && std::abs(value - *nearest) < most_steps;
         value += step_) {
      if (found.emplace_back(with(value))) break;
    }
    return found;
  }

 private:
  Tried with(Count value) {
    const auto [place, is_new] = tried_.try_emplace(value);
    if (!is_new) return place->second;
    const OptionChange changed{change_.option, Change::set, change_.number.with(value)};
    return place->second = trials_.run(with_changes(job_.edits, objection_.component, {changed}));
  }

  // Whether the value is far enough from the option's own. It may also be too far.
  bool is_past(Count value) {
    const Tried tried = with(value);
    if (!tried || !tried->has(objection_)) return true;
    const FailedEntry& before = *job_.objections.at(objection_);
    const FailedEntry& after = *tried->objections.at(objection_);
    if (!before.must_hold || !before.mismatch || !after.mismatch) return false;
    if (before.mismatch->kind != Mismatch::Kind::no_choice) {
      return after.mismatch->kind != before.mismatch->kind;
    }
    const auto side = [this](const FailedEntry& each) {
      return number_of(each.mismatch->value) < change_.goal;
    };
    return side(before) != side(after);
  }

  std::optional<Count> nearest_past() {
    Count near = change_.number.value;
    const Count end =
        step_ < 0 ? 1 : std::min(std::max<Count>(near, 1) * 1024, largest_option_number);
    const auto is_ahead = [&](Count value) { return value > 0 && (value - near) * step_ > 0; };
    std::optional<Count> far;
    if (const auto guess = change_.guess; guess && is_ahead(*guess)) {
      const bool reaches = is_past(*guess);
      const auto& before = job_.objections.at(objection_)->mismatch;
      if (reaches && before && !before->value) return guess;
      if (reaches && (*guess - step_ == near || !is_past(*guess - step_))) return guess;
      if (reaches) far = guess;
      if (!reaches) near = *guess;
    }
    if (!far && is_ahead(end) && is_past(end)) far = end;
    while (far && std::abs(*far - near) > 1) {
      const Count middle = near + (*far - near) / 2;
      (is_past(middle) ? *far : near) = middle;
    }
    return far;
  }

  // Whole GiB read better, where little is lost by them.
  [[nodiscard]] Count rounded(Count value) const {
    constexpr Count gibibyte = 1024;
    const Option* option = find_option(change_.option);
    if (option == nullptr || option->type != ValueType::memory) return value;
    if (value < 10 * gibibyte || value == change_.goal) return value;
    return (value + (step_ > 0 ? gibibyte - 1 : 0)) / gibibyte * gibibyte;
  }

  Trials& trials_;
  const TriedJob& job_;
  const Objection& objection_;
  const NumberChange& change_;
  Count step_;
  std::map<Count, Tried> tried_;
};

class FindingSearch {
 public:
  explicit FindingSearch(Trials& trials)
      : trials_(trials), last_trial_(trials.count() + most_trials_for_finding) {}

  // The result lacks the objection, and has none that `job` lacks.
  Tried mend(const Tried& job, const Objection& objection, int further) {
    std::vector<Candidate> usual = candidates(*job, objection);
    const auto last = std::stable_partition(usual.begin(), usual.end(), [](const Candidate& each) {
      return kind_of(each) != FixedChanges::Kind::last_resort;
    });
    Tried mended = mend_with({usual.begin(), last}, *job, objection, further);
    // After a first step, the same last resort would only make that step needless.
    const bool may_drop = further == most_further_fixes || !trials_.original()->has(objection);
    if (mended || !may_drop) return mended;
    if (further == most_further_fixes) last_trial_ = trials_.count() + most_trials_for_finding;
    return mend_with({last, usual.end()}, *job, objection, further);
  }

 private:
  static FixedChanges::Kind kind_of(const Candidate& candidate) {
    const auto* fixed = std::get_if<FixedChanges>(&candidate);
    return fixed != nullptr ? fixed->kind : FixedChanges::Kind::whole;
  }

  Tried mend_with(std::span<const Candidate> list, const TriedJob& job, const Objection& objection,
                  int further) {
    std::vector<Tried> unfinished;
    for (const Candidate& candidate : list) {
      if (is_spent()) return nullptr;
      for (const Tried& tried : try_out(job, objection, candidate)) {
        const bool is_gone = tried && !tried->has(objection);
        if (is_gone && !tried->new_since(job)) return tried;
        if (is_gone || (tried && kind_of(candidate) == FixedChanges::Kind::first_step))
          unfinished.push_back(tried);
      }
    }
    if (further == 0) return nullptr;
    std::stable_partition(unfinished.begin(), unfinished.end(),
                          [&](const Tried& each) { return !each->has(objection); });
    for (const Tried& tried : unfinished) {
      if (Tried done = finish(job, tried, objection, further - 1)) return done;
    }
    return nullptr;
  }

  [[nodiscard]] bool is_spent() const {
    return trials_.count() > last_trial_ || trials_.is_out_of_time();
  }

  Tried finish(const TriedJob& start, Tried tried, const Objection& objection, int further) {
    if (tried->has(objection)) tried = mend(tried, objection, further);
    while (tried) {
      const auto brought = tried->new_since(start);
      if (!brought) break;
      tried = mend(tried, *brought, further);
    }
    return tried;
  }

  std::vector<Candidate> candidates(const TriedJob& tried, const Objection& objection) {
    const FailedEntry* failed = tried.objections.at(objection);
    if (failed == nullptr || is_spent()) return {};
    const CommandJob& given = trials_.job();
    LuaSandbox lua(given.policy);
    Evaluation evaluation(given.policy, tried.submission, given.site, given.options, lua);
    const JobVariant whole_job;
    Job job(evaluation, objection.component, tried.decision.components[objection.component],
            whole_job);
    return candidates_for(job, find_rule(given.policy, objection.rule), *failed);
  }

  std::vector<Tried> try_out(const TriedJob& job, const Objection& objection,
                             const Candidate& candidate) {
    if (const auto* number = std::get_if<NumberChange>(&candidate)) {
      return NumberSearch(trials_, job, objection, *number).find();
    }
    const auto& changes = std::get<FixedChanges>(candidate).changes;
    const JobEdits edits = with_changes(job.edits, objection.component, changes);
    if (edits == job.edits) return {};
    return {trials_.run(edits)};
  }

  Trials& trials_;
  std::size_t last_trial_;
};

}  // namespace

Tried without_finding(Trials& trials, Tried job, const Finding& finding) {
  const std::vector<Objection> objections = objections_in(finding);
  const auto remains = [&job](const Objection& each) { return job->has(each); };
  // Where a rule has alternatives, one that cannot be mended may go with another that can.
  for (const Objection& objection : objections) {
    if (!remains(objection)) continue;
    FindingSearch search(trials);
    if (Tried mended = search.mend(job, objection, most_further_fixes)) job = std::move(mended);
  }
  return std::ranges::none_of(objections, remains) ? job : nullptr;
}

}  // namespace spolicy
