#include "spank/policy/fixes/fix_tester.hpp"

#include <algorithm>
#include <utility>

#include "parser/conflicts/consistency.hpp"
#include "parser/read.hpp"
#include "spank/cluster/fit/gres_rules.hpp"
#include "spank/cluster/fit/obstacles.hpp"
#include "spank/policy/facts/cluster_facts.hpp"

namespace spolicy {
namespace {

void list_objections(FixCandidate& candidate) {
  for (const Finding& finding : candidate.decision.findings) {
    if (finding.level != Level::reject && finding.level != Level::warn) continue;
    const auto objections = objections_in(finding);
    for (std::size_t at = 0; at < objections.size(); ++at) {
      candidate.objections.emplace(objections[at],
                                   finding.failed.empty() ? nullptr : &finding.failed[at]);
    }
  }
}

Component with_edits(const Component& component, std::size_t index, const JobEdits& edits) {
  Component changed{component.options};
  for (const auto& [key, change] : edits) {
    if (key.first != index) continue;
    // The commands send --cpus-per-task as --mincpus too, so the user changes both at once.
    const GivenOption* least = changed.find("mincpus");
    if (change.option == "cpus-per-task" && least != nullptr &&
        least->origin.kind == Origin::Kind::job_description &&
        least->text == changed.text(change.option)) {
      changed.erase("mincpus");
    }
    changed.erase(change.option);
    if (change.change == Change::set) changed.set({change.option, change.value});
  }
  return changed;
}

bool took_effect(const OptionChange& change, const Component& component) {
  const GivenOption* given = component.find(change.option);
  if (change.change == Change::unset) return given == nullptr;
  return given != nullptr && given->text == change.value;
}

// The command takes such a job, and then the controller refuses it, or srun refuses its steps.
bool fails_later(const Component& component, Release release) {
  return may_contradict_itself(amounts_of(component, release)) ||
         steps_are_refused(component, release);
}

// Slurm may then still look for a node that can hold all of --ntasks-per-node.
bool has_spare_tasks_per_node(const Component& component) {
  const auto tasks = positive_option(component, "ntasks");
  return tasks && positive_option(component, "ntasks-per-node") > tasks;
}

}  // namespace

std::vector<Objection> objections_in(const Finding& finding) {
  if (finding.failed.empty()) return {{finding.component, {}, finding.rule}};
  std::vector<Objection> objections;
  objections.reserve(finding.failed.size());
  for (const FailedEntry& failed : finding.failed) {
    const void* entry =
        failed.entry != nullptr ? static_cast<const void*>(failed.entry) : failed.lua;
    objections.push_back({finding.component, {}, finding.rule, entry});
  }
  return objections;
}

Objection objection_for(std::size_t component, const Obstacle& obstacle) {
  return {component, obstacle.check, obstacle.subject};
}

bool is_about_obstacles(const Finding& finding) {
  return std::ranges::any_of(finding.failed, [](const FailedEntry& failed) {
    return failed.entry != nullptr && failed.entry->fact.details().why_missing != nullptr;
  });
}

std::optional<Objection> FixCandidate::new_since(const FixCandidate& earlier) const {
  std::optional<Objection> of_can_run;
  for (const Finding& finding : decision.findings) {
    for (Objection& each : objections_in(finding)) {
      if (!has(each) || earlier.has(each)) continue;
      if (!is_about_obstacles(finding)) return std::move(each);
      of_can_run = std::move(each);
    }
  }
  for (const auto& [objection, obstacle] : obstacles) {
    if (!earlier.has(objection)) return objection;
  }
  return of_can_run;
}

FixTester::FixTester(CommandJob job, const Decision& decision, Judges judges)
    : job_(std::move(job)),
      judges_(judges),
      quick_options_(job_.options),
      cluster_facts_(job_, job_.submission),
      original_(std::make_shared<FixCandidate>(FixCandidate{.decision = decision})) {
  if (judges == Judges::policy_and_cluster) original_->submission = job_.submission;
  list_objections(*original_);
  quick_options_.report = FactReport::none;
  quick_options_.quick_messages = true;
  start_clock();
}

void FixTester::start_clock() {
  TimeBudget& in_all = job_.fix_time != nullptr ? *job_.fix_time : own_fix_time_;
  running_.reset();
  running_.emplace(time_.emplace(in_all.left() / 2));
  quick_options_.lua_time = quick_options_.candidate_time = &*time_;
}

bool FixTester::is_out_of_time() const {
  const TimeBudget* of_gate = job_.options.fit_time;
  return time_.value().was_spent() || (of_gate != nullptr && of_gate->was_spent());
}

std::optional<Cause> FixTester::why_it_cannot_run(std::size_t component) {
  Job job = cluster_facts_.of(component, original_->decision.components[component]);
  return explain_can_run(job);
}

void FixTester::watch(std::size_t component, std::optional<std::string> partition) {
  if (!watched_.emplace(component, std::move(partition)).second) return;
  recent_.clear();
  if (auto found = obstacles_after(*original_, component, {})) {
    original_->obstacles.merge(*found);
  }
}

std::optional<Obstacles> FixTester::obstacles_after(const FixCandidate& job, std::size_t index,
                                                    const JobEdits& edits) {
  if (time_.value().is_spent()) return std::nullopt;
  Component component = with_edits(job.decision.components[index], index, edits);
  const auto watched = watched_.find(index);
  if (watched != watched_.end() && watched->second &&
      component.text("partition") == original_->decision.components[index].text("partition")) {
    component.set({"partition", watched->second});
  }
  std::optional<Obstacles> found;
  Job facts = cluster_facts_.of(index, component);
  with_cluster(facts, [&](const FitContext& context) {
    std::vector<Obstacle> obstacles = obstacles_of(context, component);
    found.emplace();
    for (const Obstacle& each : obstacles) found->emplace(objection_for(index, each), each);
  });
  return found;
}

// Returns whether the obstacles of the watched components are known.
bool FixTester::add_obstacles(FixCandidate& candidate) {
  for (std::size_t index = 0; index < candidate.decision.components.size(); ++index) {
    const auto needs_them = [index](const Finding& each) {
      return each.component == index && is_about_obstacles(each);
    };
    const bool is_watched = watched_.contains(index);
    if (!is_watched && std::ranges::none_of(candidate.decision.findings, needs_them)) continue;
    auto found = obstacles_after(candidate, index, {});
    if (!found && is_watched) return false;
    if (found) candidate.obstacles.merge(*found);
  }
  return true;
}

bool FixTester::is_sound(const FixCandidate& candidate) const {
  const Decision& before = original_->decision;
  const Decision& after = candidate.decision;
  if (after.faults.size() > before.faults.size()) return false;
  for (std::size_t at = 0; at < after.outcomes.size(); ++at) {
    if (before.outcomes[at] == Outcome::fired && after.outcomes[at] == Outcome::unjudged)
      return false;
  }
  for (std::size_t at = 0; at < after.components.size(); ++at) {
    const auto fails = [&](const Component& component) {
      return fails_later(component, job_.submission.release) ||
             (watched_.contains(at) && has_spare_tasks_per_node(component));
    };
    if (fails(after.components[at]) && !fails(before.components[at])) return false;
  }
  return true;
}

std::shared_ptr<FixCandidate> FixTester::decided(const JobEdits& edits, EditPlace place) {
  // Each candidate copies and parses the script. This is Slurm's own default limit.
  constexpr std::size_t longest_script = std::size_t{4} << 20;
  if (job_.submission.script && job_.submission.script->text.size() > longest_script)
    return nullptr;
  EditedInput input = edited_input(job_.invocation, job_.submission, edits, place);
  ParseResult parsed = read_submission(
      input.invocation, [&input](const ScriptRequest&) { return std::move(input.script); });
  auto* submission = std::get_if<Submission>(&parsed);
  if (submission == nullptr || submission->components.size() != job_.submission.components.size()) {
    return nullptr;
  }
  for (const auto& [key, change] : edits) {
    if (!took_effect(change, submission->components[key.first])) return nullptr;
  }
  auto candidate = std::make_shared<FixCandidate>(FixCandidate{edits, std::move(*submission)});
  candidate->decision = decide(job_.policy, candidate->submission, job_.site, quick_options_);
  if (is_out_of_time()) return nullptr;
  list_objections(*candidate);
  return candidate;
}

std::shared_ptr<FixCandidate> FixTester::changed_in_place(const JobEdits& edits) {
  auto candidate = std::make_shared<FixCandidate>(FixCandidate{edits});
  std::vector<Component>& changed = candidate->decision.components;
  for (const Component& component : original_->decision.components) {
    changed.push_back(with_edits(component, changed.size(), edits));
    if (find_new_conflict(job_.submission, component, changed.back())) return nullptr;
  }
  return candidate;
}

SharedCandidate FixTester::run(const JobEdits& edits, EditPlace place) {
  if (edits.empty()) return original_;
  if (time_.value().is_spent()) return nullptr;
  ++count_;
  const bool is_as_typed = place == EditPlace::where_typed;
  const auto known = std::ranges::find(recent_, edits, &FixCandidate::edits);
  if (is_as_typed && known != recent_.end()) return *known;
  const auto candidate =
      judges_ == Judges::cluster_alone ? changed_in_place(edits) : decided(edits, place);
  if (!candidate || !is_sound(*candidate) || !add_obstacles(*candidate)) return nullptr;
  constexpr std::size_t most_kept = 8;
  if (is_as_typed) recent_.push_front(candidate);
  if (recent_.size() > most_kept) recent_.pop_back();
  return candidate;
}

SharedCandidate FixTester::in_other_partition(const FixCandidate& job, std::size_t component) {
  SharedCandidate found;
  const auto accept = [&](const std::string& name) {
    const SharedCandidate moved =
        run(with_changes(job.edits, component, {{"partition", Change::set, name}}));
    if (moved && !moved->new_since(job)) found = moved;
    return found || is_out_of_time();
  };
  Job facts = cluster_facts_.of(component, job.decision.components[component]);
  with_cluster(facts, [&](const FitContext& context) {
    find_other_partition(context, facts.current, accept);
  });
  return found;
}

}  // namespace spolicy
