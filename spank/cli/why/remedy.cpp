#include "spank/cli/why/remedy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "parser/values/cursor.hpp"
#include "parser/values/quoting.hpp"
#include "spank/cluster/fit/wording.hpp"
#include "spank/host/system/built_for.hpp"
#include "spank/job_desc/update_keys.hpp"
#include "spank/policy/decide.hpp"
#include "spank/policy/facts/cluster_facts.hpp"
#include "spank/policy/fixes/search.hpp"
#include "spank/policy/model/printable.hpp"
#include "spank/policy/rewrite/edit.hpp"

namespace spolicy {
namespace {

class RemedySearch {
 public:
  RemedySearch(const JobInfo& job, Inquiry& inquiry, List site_options)
      : job_(job),
        inquiry_(inquiry),
        listed_(inquiry.queue.listed(job)),
        site_(inquiry.site_of(job)) {
    listed_.spank_job_env = std::move(site_options);
    UncertainFields uncertain;
    submission_ = listed_.submission(inquiry.visibility, built_for, uncertain);
  }

  // The words for scontrol update, if Slurm and the policy take them and the job can then run.
  std::optional<List> update_for(const Fix& changes) {
    // The model can tell where such a job does not fit, but not always where it does.
    const bool is_hard_to_place = job_.core_spec != NO_VAL16 || job_.cpus_per_tres != nullptr;
    if (is_hard_to_place && std::ranges::count(changes, "partition", &OptionChange::option) > 0)
      return std::nullopt;
    Component changed = component();
    for (const OptionChange& change : changes) apply_change(changed, change, {});
    JobMessage message = inquiry_.queue.unset_description();
    const auto fields = fields_to_update(fields_of(component(), job_), fields_of(changed, job_));
    if (!fields) return std::nullopt;
    for (const auto& [field, value] : *fields) {
      // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the message is only read.
      field.to_message(message, value,
                       [](char*& text, const char* by) { text = const_cast<char*>(by); });
    }
    const auto describe = [this] { return &listed_.description(); };
    const DecodedJob update = decode_update(SlurmRecord(&message), {listed_, describe},
                                            inquiry_.visibility, built_for, site_);
    if (update.candidates.empty() || !is_allowed(update) || !has_no_obstacle(changed))
      return std::nullopt;
    return scontrol_words(*fields);
  }

  // A move comes first, since the job then keeps all that it asked for.
  std::optional<List> update_by_moving(const Fix& changes) {
    std::optional<List> words;
    const auto accept = [&](const std::string& name) {
      Fix moved = changes;
      moved.push_back(change_to("partition", name));
      words = update_for(moved);
      return words.has_value();
    };
    in_cluster(component(), [&](const FitContext& context) {
      find_other_partition(context, component(), accept);
    });
    return words;
  }

  // Empty if the search finds none.
  Fix changes_past(const Cause& cause) {
    FixTester tester(command_job(), {.components = submission_.components},
                     FixTester::Judges::cluster_alone);
    tester.watch(0, cause.partition);
    SharedCandidate job = tester.original();
    for (const auto& [objection, obstacle] : tester.original()->obstacles) {
      if (auto mended = without_objection(tester, job, objection)) job = std::move(mended);
    }
    Fix changes;
    for (const auto& [key, change] : job->edits) changes.push_back(change);
    return changes;
  }

  // Whether the policy would refuse a new job for one of these changes.
  bool is_refused_if_submitted(const Fix& changes) {
    Submission changed = submission_;
    for (const OptionChange& change : changes) apply_change(changed.components.front(), change, {});
    const auto before = decide(inquiry_.policy, submission_, site_, options_).findings;
    return std::ranges::any_of(decide(inquiry_.policy, changed, site_, options_).findings,
                               [&](const Finding& each) {
                                 return each.level == Level::reject &&
                                        std::ranges::count(before, each.rule, &Finding::rule) == 0;
                               });
  }

 private:
  [[nodiscard]] const Component& component() const { return submission_.components.front(); }
  CommandJob command_job() {
    return {inquiry_.policy, no_invocation_, submission_, site_, options_};
  }

  void in_cluster(const Component& now, const std::function<void(const FitContext&)>& use) {
    JobFacts facts(command_job(), submission_);
    Job job = facts.of(0, now);
    with_cluster(job, use);
  }

  bool has_no_obstacle(Component changed) {
    changed.erase("time-min");  // Slurm holds an update to the job's whole time limit.
    bool is_clear = true;
    in_cluster(changed, [&](const FitContext& context) {
      is_clear = obstacles_of(context, changed).empty();
    });
    return is_clear;
  }

  // As the controller's gate decides it.
  bool is_allowed(const DecodedJob& update) {
    const ControllerVisibility& visibility = inquiry_.visibility;
    TimeBudget time(std::chrono::seconds(1));
    const TimeBudget::Running running(time);
    DecideOptions options = options_;
    options.runs = [&](const Rule& rule) { return visibility.runs(rule); };
    options.knows = [&](const Fact& fact) { return visibility.knows(fact, update.uncertain); };
    options.makes_edit = [this](const Edit& edit) {
      return controller_can_make(edit, job_.batch_flag != 0);
    };
    options.request_time = &time;
    const auto& [after, before] = update.candidates.front();
    const auto passes = [&, &before = before](const Submission& job) {
      return !refuses(decide_update(inquiry_.policy, before.value(), job, site_, options),
                      OnError::reject);
    };
    return passes(after) && std::ranges::all_of(update.partly_updated, passes);
  }

  const JobInfo& job_;
  Inquiry& inquiry_;
  ListedJob listed_;
  Site site_;
  Submission submission_;
  Invocation no_invocation_;
  DecideOptions options_{.cache = &inquiry_.cache};
};

// Nothing where scontrol cannot name the pending tasks of an array without its running ones.
std::optional<std::string> id_for_scontrol(const JobInfo& job, Queue& queue) {
  std::string id = shown_id(job);
  if (!has_part(id, "[")) return id;
  if (queue.find({job.array_job_id}).size() == 1) return std::to_string(job.array_job_id);
  return has_part(id, ":") ? std::nullopt : std::optional(shell_quoted(id));
}

std::string advice_to_submit(const Fix& changes) {
  Names used;
  Names dropped;
  for (const auto& [option, change, value] : changes)
    (change == Change::set ? used : dropped).push_back(long_form(option, value));
  return fmt::format("Cancel it, and submit it again{}{}{}.",
                     used.empty() ? "" : " with " + names_listed(used),
                     used.empty() || dropped.empty() ? "" : ", and",
                     dropped.empty() ? "" : " without " + names_listed(dropped));
}

}  // namespace

Remedy remedy_for(const Repair& repair, Inquiry& inquiry, SubmittedJobs& submitted) {
  // Where the model is unsure of the obstacle, it is unsure of the fix too.
  if (repair.job == nullptr || (repair.obstacle && repair.obstacle->obstacle.value().is_doubtful))
    return {};
  const JobInfo& job = *repair.job;
  const auto id = id_for_scontrol(job, inquiry.queue);
  const bool may_release =
      job.state_reason == WAIT_HELD_USER || job.state_reason == WAIT_RESV_DELETED;
  // Any update ends a hold for BadConstraints.
  const bool may_mend = id && (job.priority != 0 || may_release ||
                               (repair.obstacle && job.state_reason == FAIL_BAD_CONSTRAINTS));
  List commands;
  if (repair.obstacle || !repair.changes.empty()) {
    RemedySearch search(job, inquiry, submitted.site_options(job));
    auto words =
        may_mend && repair.obstacle ? search.update_by_moving(repair.changes) : std::nullopt;
    const Fix past = repair.obstacle && !words ? search.changes_past(*repair.obstacle) : Fix{};
    Fix changes = repair.changes;
    changes.insert(changes.end(), past.begin(), past.end());
    if (may_mend && !words) words = search.update_for(changes);
    // A command is never escaped, so it must hold nothing that needs it.
    if (!words || printable(join(*words, " ")) != join(*words, " "))
      return {.advice = past.empty() || search.is_refused_if_submitted(past)
                            ? ""
                            : advice_to_submit(past)};
    commands.push_back(fmt::format("scontrol update job={} {}", id.value(), join(*words, " ")));
  }
  if (may_mend && job.priority == 0 && may_release) {
    commands.push_back("scontrol release " +
                       (job.het_job_id != 0 ? std::to_string(job.het_job_id) : id.value()));
  }
  return {join(commands, " && ")};
}

}  // namespace spolicy
