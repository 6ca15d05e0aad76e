#include "spank/controller/controller_gate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "spank/host/audit/audit.hpp"
#include "spank/host/slurm/private_symbols.hpp"
#include "spank/job_desc/judge/job_message.hpp"
#include "spank/job_desc/judge/request_judge.hpp"
#include "spank/job_desc/plugin_mark.hpp"
#include "spank/policy/messages/messages.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

// The plugin marks its jobs, so any other has been shown nothing yet.
std::string notices_for(const Decision& decision, const Submission& submission,
                        const Policy& policy, const SlurmRecord& job_desc) {
  if (decision.findings.empty() || !policy.settings.rewrite_in_controller ||
      policy.settings.notices == Notices::never ||
      (decision.rewrites.empty() && read_plugin_mark(job_desc))) {
    return {};
  }
  return render_problems({.findings = decision.findings}, submission, {});
}

// For a request that the gate cannot judge at all. The first rule that counts refuses it.
void refuse_unjudged(ControllerVerdict& verdict, const ControllerVisibility& visibility,
                     const std::string& reason, const std::function<bool(const Rule&)>& counts) {
  const Policy& policy = visibility.policy();
  const std::string message = "this job cannot be checked: " + reason;
  for (const auto* rules : {&policy.rules, &policy.site_option_checks}) {
    const auto rule = std::ranges::find_if(
        *rules, [&](const Rule& each) { return visibility.runs(each) && counts(each); });
    if (rule == rules->end() || policy.settings.mode != Mode::enforce) continue;
    verdict.accepted = false;
    verdict.message = printable(fmt::format("{} [{}]", message, rule->name));
    return;
  }
}

bool can_refuse(const Rule& rule) {
  return rule.kind != Rule::Kind::exemption &&
         (rule.level == Level::reject ||
          (rule.kind == Rule::Kind::rewrite && rule.level != Level::audit));
}

OnError on_error_of(const LuaTable& settings, LivePolicy& policy, LogLines& log) {
  const std::string named = settings.text("on_error").value_or("allow");
  if (named == "reject") return OnError::reject;
  if (named != "allow") {
    policy.log_new({{.message = R"(on_error is neither "allow" nor "reject", so it is "allow")"}},
                   log);
  }
  return OnError::allow;
}

}  // namespace

ControllerGate::ControllerGate(ControllerHost host)
    : host_(std::move(host)),
      cache_{.cluster = {host_.slurm_conf_path}, .is_own_release = host_.knows_message} {}

std::string ControllerGate::policy_path(const LuaTable& settings) const {
  const std::string path = settings.text("policy").value_or("site-policy.toml");
  const std::string& conf = host_.slurm_conf_path;
  return path.starts_with('/') ? path : conf.substr(0, conf.rfind('/') + 1) + path;
}

ControllerVerdict ControllerGate::judge(const JobRequest& request, const LuaTable& settings,
                                        uid_t sender) {
  ControllerVerdict verdict;
  const bool is_update = request.job_rec.exists();
  if (is_update && host_.is_administrator(sender)) return verdict;
  auto& [policy, cache, visibility] = policy_.current(policy_path(settings), verdict.log);
  if (policy.settings.mode == Mode::off) return verdict;
  const OnError on_error = on_error_of(settings, policy_, verdict.log);

  if (request.message == nullptr) {
    const auto needs_message = [is_update](const Rule& rule) {
      return !is_update && rule.must_hold && rule.kind == Rule::Kind::rewrite;
    };
    refuse_unjudged(verdict, visibility, "the gate was built for another release of Slurm",
                    needs_message);
    if (!verdict.accepted) return verdict;
  } else if (const auto reason = why_too_large(*request.message)) {
    refuse_unjudged(verdict, visibility, *reason, can_refuse);
    return verdict;
  }
  try {
    apply_policy(request, visibility, cache, on_error, sender, verdict);
  } catch (const std::exception& error) {
    refuse_unjudged(verdict, visibility, error.what(),
                    [](const Rule& rule) { return rule.must_hold; });
    // A refusal stands, even if it could not be worded or recorded. Otherwise on_error decides.
    if (verdict.accepted) throw;
  }
  return verdict;
}

void ControllerGate::apply_policy(const JobRequest& request, const ControllerVisibility& visibility,
                                  PolicyCache& cache, OnError on_error, uid_t sender,
                                  ControllerVerdict& verdict) {
  const Policy& policy = visibility.policy();
  const bool is_update = request.job_rec.exists();
  RequestAnswers of_request(request, cache_);
  ControllerCluster cluster(request.part_list, request.slurm, cache_.cluster, policy.settings);
  Site site;
  site.add(of_request);
  site.add(cluster);
  OwnedJobMessage description{nullptr, nullptr};
  const auto describe = [&]() -> const JobMessage* {
    if (request.record != nullptr) description = describe_queued_job(request.record);
    return description.get();
  };
  const GateRequest to_judge{request.job_desc,
                             request.message,
                             {replace_slurm_text, resize_slurm_list, parse_slurm_date},
                             {request.job_rec, describe},
                             [&of_request] { return of_request.asked_for_groups(); }};
  RequestJudge judge(to_judge, site, visibility, cache, host_.release, on_error);
  auto judged = is_update ? judge.judge_update() : judge.judge_submission();
  if (!judged) return;
  const Submission& submission = *judged->submission;
  Decision& decision = judged->decision;
  verdict.accepted = !refuses(decision, on_error);

  policy_.log_new(decision.faults, verdict.log);
  log_faults(decision, policy, cache);
  if (auto notice = cache_.users.take_notice()) verdict.log.push_back(*std::move(notice));
  std::ranges::move(cache_.cluster.snapshot.take_notices(), std::back_inserter(verdict.log));
  if (!verdict.accepted) {
    verdict.message = render_decision(decision, submission, policy, {.on_error = on_error});
  } else if (!is_update) {
    verdict.message = notices_for(decision, submission, policy, request.job_desc);
  }
  if (verdict.message.ends_with('\n')) verdict.message.pop_back();
  // scrontab drops the message of a refusal, so the log is the only place to read it.
  if (!verdict.accepted && request.job_desc.is_true("cron_job")) {
    verdict.log.push_back(fmt::format("refused a crontab entry of uid {}:\n{}",
                                      of_request.owner().value_or(sender), verdict.message));
  }
  if (asks_for_audit_line(decision, policy)) {
    Record record = audit_record(std::move(decision), submission, policy, cache, site, on_error);
    record.stamp->id = parse_audit_id(read_audit_id(request.job_desc));
    audit_.add(std::move(record));
  }
}

}  // namespace spolicy
