#include "spank/policy/fixes/search.hpp"

#include <algorithm>
#include <utility>

#include "parser/options/option_table.hpp"
#include "parser/values/numbers.hpp"
#include "parser/values/text.hpp"
#include "spank/policy/fixes/suggestions.hpp"

namespace spolicy {
namespace {

constexpr std::size_t max_candidates_per_objection = 400;
// A fix may need another fix, as a GPU may need a type, and that one a third.
constexpr int max_further_fixes = 3;

// Finds the value nearest to an option's own with which an objection is gone.
class NumberSearch {
 public:
  NumberSearch(FixTester& tester, const FixCandidate& job, const Objection& objection,
               const NumberChange& change)
      : tester_(tester),
        job_(job),
        objection_(objection),
        change_(change),
        step_(change.direction == Direction::lower ? -1 : 1) {}

  // The nearest first. There are several if a round value is close, or Slurm refuses the nearest.
  std::vector<SharedCandidate> find() {
    auto nearest = nearest_past();
    if (!nearest && objection_.check) {
      // No value clears the obstacles behind this one too.
      may_bring_others_ = true;
      nearest = nearest_past();
    }
    if (!nearest) return {};
    std::vector<SharedCandidate> found;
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
  SharedCandidate with(Count value) {
    const auto [place, is_new] = tried_.try_emplace(value);
    if (!is_new) return place->second;
    return place->second = tester_.run(with_value(job_.edits, value));
  }

  [[nodiscard]] JobEdits with_value(JobEdits edits, Count value) const {
    return with_changes(std::move(edits), objection_.component,
                        {{change_.option, Change::set, change_.number.with(value)}});
  }

  // Whether the value is far enough from the option's own. It may also be too far.
  bool is_past(Count value) {
    if (objection_.check) {
      const auto left = tester_.obstacles_after(job_, objection_.component, with_value({}, value));
      const auto is_old = [this](const auto& each) { return job_.has(each.first); };
      return left && !left->contains(objection_) &&
             (may_bring_others_ || std::ranges::all_of(*left, is_old));
    }
    const SharedCandidate tried = with(value);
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

  // Whole GiB read better, where little is lost by them. A message about the cluster has just
  // stated the exact size.
  [[nodiscard]] Count rounded(Count value) const {
    constexpr Count gibibyte = 1024;
    const Option* option = find_option(change_.option);
    if (option == nullptr || option->type != ValueType::memory) return value;
    if (value < 10 * gibibyte || value == change_.goal || objection_.check) return value;
    return (value + (step_ > 0 ? gibibyte - 1 : 0)) / gibibyte * gibibyte;
  }

  FixTester& tester_;
  const FixCandidate& job_;
  const Objection& objection_;
  const NumberChange& change_;
  Count step_;
  bool may_bring_others_ = false;
  std::map<Count, SharedCandidate> tried_;
};

// Such a value gets the job past the objection, and the job would then fail.
bool is_absurd(const OptionChange& change, const Objection& objection) {
  constexpr Count least_mebibytes = 16;
  const std::string text = change.value.value_or("");
  if (change.option == "time") return objection.check && parse_time(text) == Minutes::of(1);
  const auto size = has_word(memory_options, change.option) ? parse_memory(text) : std::nullopt;
  return size && size < Mebibytes::of(least_mebibytes);
}

class FixSearch {
 public:
  FixSearch(FixTester& tester, std::optional<Check> hidden_from)
      : tester_(tester),
        hidden_from_(hidden_from),
        last_candidate_(tester.count() + max_candidates_per_objection) {}

  // The result lacks the objection, and has none that `job` lacks.
  SharedCandidate mend(const FixCandidate& job, const Objection& objection, int further) {
    const std::vector<Suggestion> all = suggestions(job, objection);
    const auto mend_with_kinds = [&](Kind first, Kind last) {
      std::vector<const Suggestion*> chosen;
      for (const Suggestion& each : all) {
        if (kind_of(each) >= first && kind_of(each) <= last) chosen.push_back(&each);
      }
      return mend_with(chosen, job, objection, further);
    };
    SharedCandidate mended = mend_with_kinds(Kind::correction, Kind::correction);
    if (!mended) mended = mend_with_kinds(Kind::whole, Kind::first_step);
    // After a first step, the same last resort would only make that step needless.
    const bool may_drop = further == max_further_fixes || !tester_.original()->has(objection);
    if (mended || !may_drop) return mended;
    if (further == max_further_fixes)
      last_candidate_ = tester_.count() + max_candidates_per_objection;
    // A job that another partition takes as it is should go there, and not lose a part of itself.
    if (objection.check > Check::partition_name && !is_spent())
      mended = tester_.in_other_partition(job, objection.component);
    return mended ? mended : mend_with_kinds(Kind::last_resort, Kind::last_resort);
  }

 private:
  using Kind = FixedChanges::Kind;

  static Kind kind_of(const Suggestion& suggestion) {
    const auto* fixed = std::get_if<FixedChanges>(&suggestion);
    return fixed != nullptr ? fixed->kind : Kind::whole;
  }

  SharedCandidate mend_with(const std::vector<const Suggestion*>& list, const FixCandidate& job,
                            const Objection& objection, int further) {
    std::vector<SharedCandidate> unfinished;
    for (const Suggestion* suggestion : list) {
      if (is_spent()) return nullptr;
      for (const SharedCandidate& tried : try_out(job, objection, *suggestion)) {
        const auto is_no_use = [&](const auto& edit) { return is_absurd(edit.second, objection); };
        if (!tried || std::ranges::any_of(tried->edits, is_no_use)) continue;
        const bool is_gone = !tried->has(objection);
        if (is_gone && !tried->new_since(job)) return tried;
        if (is_gone || kind_of(*suggestion) == Kind::first_step) unfinished.push_back(tried);
      }
    }
    if (further == 0) return nullptr;
    std::stable_partition(unfinished.begin(), unfinished.end(),
                          [&](const SharedCandidate& each) { return !each->has(objection); });
    for (const SharedCandidate& tried : unfinished) {
      if (SharedCandidate done = finish(job, tried, objection, further - 1)) return done;
    }
    return nullptr;
  }

  [[nodiscard]] bool is_spent() const {
    return tester_.count() > last_candidate_ || tester_.is_out_of_time();
  }

  SharedCandidate finish(const FixCandidate& start, SharedCandidate tried,
                         const Objection& objection, int further) {
    if (tried->has(objection)) tried = mend(*tried, objection, further);
    while (tried) {
      const auto brought = tried->new_since(start);
      if (!brought || (hidden_from_ && brought->check >= hidden_from_)) break;
      tried = mend(*tried, *brought, further);
    }
    return tried;
  }

  std::vector<Suggestion> suggestions(const FixCandidate& job, const Objection& objection) {
    if (is_spent()) return {};
    const Component& component = job.decision.components[objection.component];
    if (objection.check)
      return suggestions_for(job.obstacles.at(objection), component,
                             tester_.job().submission.release);
    const FailedEntry* failed = job.objections.at(objection);
    if (failed == nullptr) return {};
    JobFacts facts(tester_.job(), job.submission);
    Job whole = facts.of(objection.component, component);
    return suggestions_for(whole, find_rule(tester_.job().policy, objection.name), *failed);
  }

  std::vector<SharedCandidate> try_out(const FixCandidate& job, const Objection& objection,
                                       const Suggestion& suggestion) {
    if (const auto* number = std::get_if<NumberChange>(&suggestion)) {
      return NumberSearch(tester_, job, objection, *number).find();
    }
    const auto& changes = std::get<FixedChanges>(suggestion).changes;
    const JobEdits edits = with_changes(job.edits, objection.component, changes);
    if (edits == job.edits) return {};
    return {tester_.run(edits)};
  }

  FixTester& tester_;
  std::optional<Check> hidden_from_;  // New obstacles from this check on may stay.
  std::size_t last_candidate_;
};

}  // namespace

SharedCandidate without_objection(FixTester& tester, const SharedCandidate& job,
                                  const Objection& objection) {
  if (!job->has(objection)) return job;
  return FixSearch(tester, std::nullopt).mend(*job, objection, max_further_fixes);
}

JobEdits edits_past_value(FixTester& tester, std::size_t component, const Obstacle& obstacle) {
  const SharedCandidate job = tester.original();
  for (const Fix& fix : obstacle.suggestions) {
    SharedCandidate tried = tester.run(with_changes({}, component, fix));
    while (const auto brought = tried ? tried->new_since(*job) : std::nullopt)
      tried = without_objection(tester, tried, *brought);
    if (tried) return tried->edits;
  }
  const bool may_move = obstacle.subject == "partition" && obstacle.suggestions.empty();
  const SharedCandidate moved = may_move ? tester.in_other_partition(*job, component) : nullptr;
  return moved ? moved->edits : JobEdits{};
}

JobEdits edits_past(FixTester& tester, const Objection& obstacle) {
  const SharedCandidate job = tester.original();
  if (!job->has(obstacle)) return {};
  const auto mended = FixSearch(tester, obstacle.check).mend(*job, obstacle, max_further_fixes);
  return mended ? fewest_edits(tester, mended->edits, {obstacle}) : JobEdits{};
}

bool mends(const SharedCandidate& tried, const std::vector<Objection>& objections,
           const FixCandidate& original) {
  const auto remains = [&tried](const Objection& each) { return tried->has(each); };
  return tried && !tried->new_since(original) && std::ranges::none_of(objections, remains);
}

JobEdits fewest_edits(FixTester& tester, JobEdits edits, const std::vector<Objection>& objections,
                      const JobEdits& kept) {
  for (std::size_t before = 0; edits.size() > 1 && edits.size() != before;) {
    before = edits.size();
    for (const auto& [key, change] : JobEdits(edits)) {
      if (kept.contains(key) && change.change == Change::set) continue;
      JobEdits fewer = edits;
      fewer.erase(key);
      if (mends(tester.run(fewer), objections, *tester.original())) edits = std::move(fewer);
    }
  }
  return edits;
}

}  // namespace spolicy
