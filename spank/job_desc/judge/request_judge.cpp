#include "spank/job_desc/judge/request_judge.hpp"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include <slurm/slurm.h>

#include "parser/model/release_differences.hpp"
#include "spank/job_desc/kept_gres.hpp"
#include "spank/policy/decide.hpp"
#include "spank/policy/evaluate/groups.hpp"
#include "spank/policy/fixes/add_fixes.hpp"

namespace spolicy {
namespace {

// A problem that every candidate has is certain. So if another candidate shares some of the reasons
// for a refusal, only those are shown.
void keep_common_findings(Decision& decision, const Decision& other) {
  std::vector<Finding> common = decision.findings;
  std::erase_if(common, [&other](const Finding& finding) {
    return std::ranges::find(other.findings, finding.rule, &Finding::rule) == other.findings.end();
  });
  if (std::ranges::find(common, Level::reject, &Finding::level) != common.end()) {
    decision.findings = std::move(common);
  }
}

void add_uncertainties(UncertainFields& all, const UncertainFields& more) {
  all.typed.insert(all.typed.end(), more.typed.begin(), more.typed.end());
  all.options.insert(all.options.end(), more.options.begin(), more.options.end());
}

}  // namespace

RequestJudge::RequestJudge(const GateRequest& request, Site& site,
                           const ControllerVisibility& visibility, PolicyCache& cache,
                           Release release, OnError on_error)
    : request_(request),
      site_(site),
      visibility_(visibility),
      policy_(visibility.policy()),
      release_(release),
      on_error_(on_error),
      options_{.cache = &cache,
               .report = visibility.audits() ? FactReport::for_audit : FactReport::none,
               .runs = [this](const Rule& rule) { return visibility_.runs(rule); },
               .knows =
                   [this](const Fact& fact) {
                     return visibility_.knows(fact, decoded_.uncertain) &&
                            !request_time_.is_spent();
                   },

               .quick_messages = true,
               .lua_time = &lua_time_,
               .request_time = &request_time_,
               .fit_time = &fit_time_} {}

Judged RequestJudge::judge_submission() {
  decoded_ = decode_submission(request_.job_desc, visibility_, release_);
  const bool enforces = policy_.settings.mode == Mode::enforce;
  if (request_.message == nullptr) return check();

  const bool writes_rewrites = visibility_.writes_rewrites();
  if (writes_rewrites || (enforces && visibility_.checks_need_mark())) rewrite();
  if (writes_rewrites && !enforces)
    return with_hints({&rewritten_->typed, std::move(rewritten_->decision)});
  if (const auto gpus = implied_gpus(decoded_.candidates.front().submission); gpus && enforces) {
    replace_variables(request_.message->spank_job_env, request_.message->spank_job_env_size,
                      {{implied_gpus_variable, std::to_string(*gpus)}}, request_.tools);
  }
  Judged judged = check();
  if (writes_rewrites) add_rewrites(judged);
  return judged;
}

void RequestJudge::rewrite() {
  rewritten_ = rewrite_job({*request_.message, request_.tools, request_.job_desc, visibility_,
                            release_, site_, options_},
                           decoded_);
  const bool has_changed = visibility_.writes_rewrites() && !rewritten_->decision.rewrites.empty();
  if (visibility_.checks_need_mark() && (has_changed || !rewritten_->as_marked.empty())) {
    typed_ = decoded_.candidates.front().submission.components.front();
    apply_mark(rewritten_->as_marked, *typed_);
  }
  if (!has_changed) return;
  const DecodedJob arrived =
      std::exchange(decoded_, decode_submission(request_.job_desc, visibility_, release_));
  if (typed_) add_uncertainties(decoded_.uncertain, arrived.uncertain);
}

// The checks have judged the job as it is now, and the record is to show how it got so.
void RequestJudge::add_rewrites(Judged& judged) {
  Decision& earlier = rewritten_.value().decision;
  Decision& decision = judged.decision;
  judged.submission = &rewritten_->typed;
  decision.rewrites = std::move(earlier.rewrites);
  decision.findings.insert(decision.findings.begin(), earlier.findings.begin(),
                           earlier.findings.end());
  const auto own_faults = std::span(earlier.faults).subspan(policy_.errors.size());
  decision.faults.insert(decision.faults.end(), own_faults.begin(), own_faults.end());
  decision.faults_outside_on_error += earlier.faults_outside_on_error;
  for (const std::size_t index : policy_.rewrites)
    decision.outcomes[index] = earlier.outcomes[index];
}

// An update that names the job's own time stops Slurm from giving it a time that the rules forbid.
void RequestJudge::keep_time_under_new_qos() {
  JobMessage* change = request_.message;
  if (change == nullptr || change->qos == nullptr || change->time_limit != NO_VAL) return;
  const auto unset_time = [](JobMessage* message) { message->time_limit = NO_VAL; };
  std::unique_ptr<JobMessage, decltype(unset_time)> trial(change, unset_time);
  trial->time_limit = INFINITE;
  const auto unlimited = judge_changes();
  trial.reset();
  if (unlimited && description_ != nullptr && refuses(unlimited->decision, on_error_))
    change->time_limit = description_->time_limit;
}

std::optional<Judged> RequestJudge::judge_update() {
  if (by_release::update_of_qos_may_reset_time(release_) && policy_.settings.mode == Mode::enforce)
    keep_time_under_new_qos();
  auto judged = judge_changes();
  if (!judged || description_ == nullptr || refuses(judged->decision, on_error_) ||
      policy_.settings.mode != Mode::enforce || policy_.rules.empty()) {
    return judged;
  }
  const auto kept = gres_kept_by_update(*request_.message, *description_, release_);
  if (kept.empty()) return judged;
  for (const auto& [field, text] : kept)
    request_.tools.replace_text(request_.message->*field, text.c_str());
  judged = judge_changes();
  for (Finding& finding : judged.value().decision.findings) {
    finding.hint = "Slurm does not take GRES away from a job in the queue, so submit a new job.";
  }
  return judged;
}

std::optional<Judged> RequestJudge::judge_changes() {
  const auto describe = [this]() -> const JobMessage* {
    if (description_ == nullptr) description_ = request_.queued.description();
    return description_;
  };
  decoded_ = decode_update(request_.job_desc, {request_.queued.job_rec, describe}, visibility_,
                           release_, site_);
  if (decoded_.candidates.empty()) return std::nullopt;
  const bool is_batch = decoded_.candidates.front().submission.command == Command::sbatch;
  options_.makes_edit = [is_batch](const Edit& edit) {
    return controller_can_make(edit, is_batch);
  };

  Judged judged = check();
  if (refuses(judged.decision, on_error_)) return judged;
  const Submission& before = decoded_.candidates.front().before.value();
  for (const Submission& part : decoded_.partly_updated) {
    Decision decision = decide_update(policy_, before, part, site_, options_);
    if (!refuses(decision, OnError::allow)) continue;
    for (Finding& finding : decision.findings) {
      finding.message = "if Slurm made only a part of this update, " + finding.message;
      finding.hint =
          "Change fewer fields at a time, so that the job meets the rules after each step.";
    }
    return Judged{&part, std::move(decision)};
  }
  return judged;
}

Judged RequestJudge::check() {
  Judged judged = check_candidates();
  // A user who has just joined a group must not be refused for what was true before.
  if (judged.refused_for_groups && request_.asked_for_groups()) {
    site_.recheck_groups();
    Judged again = check_candidates();
    if (!request_time_.was_spent()) judged = std::move(again);
  }
  return with_hints(std::move(judged));
}

Judged RequestJudge::with_hints(Judged judged) {
  add_cluster_hints(judged.decision, policy_, *judged.submission, site_, options_);
  return judged;
}

// Gives the first candidate that passes. If none does, it gives the first of all.
Judged RequestJudge::check_candidates() {
  std::optional<Judged> refused;
  for (const Candidate& candidate : decoded_.candidates) {
    Judged judged{&candidate.submission, check_candidate(candidate)};
    if (refused && request_time_.was_spent()) break;
    if (!refuses(judged.decision, on_error_)) return judged;
    const bool for_groups = is_refused_for_groups(policy_, judged.decision);
    if (refused) {
      keep_common_findings(refused->decision, judged.decision);
    } else {
      refused = std::move(judged);
    }
    refused->refused_for_groups = refused->refused_for_groups || for_groups;
  }
  return std::move(refused).value();
}

Decision RequestJudge::check_candidate(const Candidate& candidate) {
  const auto& [job, before] = candidate;
  if (before) return decide_update(policy_, *before, job, site_, options_);
  if (!typed_) return check_rewritten(policy_, job, job, site_, options_);
  Submission typed = job;
  typed.components = {*typed_};
  return check_rewritten(policy_, typed, job, site_, options_);
}

}  // namespace spolicy
