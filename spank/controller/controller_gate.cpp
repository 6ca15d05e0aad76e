#include "spank/controller/controller_gate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "spank/controller/job_rewriter.hpp"
#include "spank/host/audit/audit.hpp"
#include "spank/job_desc/decode.hpp"
#include "spank/job_desc/plugin_mark.hpp"
#include "spank/policy/evaluate/groups.hpp"
#include "spank/policy/fixes/add_fixes.hpp"
#include "spank/policy/messages/messages.hpp"

namespace spolicy {
namespace {

// slurmctld holds its locks for all of this time.
struct RequestTime {
  TimeBudget lua{std::chrono::milliseconds(50)};
  // Every rule judges each of a job's partitions and QOS, so short lists and a long text multiply.
  TimeBudget whole{std::chrono::milliseconds(100)};
  TimeBudget::Running running{whole};
};

struct Judged {
  const Submission* submission;
  Decision decision;
  bool refused_for_groups = false;  // Of any candidate.
};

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

DecideOptions options_within(RequestTime& time, const ControllerVisibility& visibility) {
  return {.report = visibility.audits() ? FactReport::for_audit : FactReport::none,
          .runs = [&time](const Rule&) { return !time.whole.is_spent(); },
          .knows = [&time](const Fact&) { return !time.whole.is_spent(); },
          .longest_regex_text = longest_text_for_regex,
          .quick_messages = true,
          .lua_time = &time.lua};
}

// The checks have judged the job as it is now, and the record is to show how it got so.
void add_rewrites(Judged& judged, RewrittenJob& rewritten, const Policy& policy) {
  Decision& earlier = rewritten.decision;
  Decision& decision = judged.decision;
  judged.submission = &rewritten.typed;
  if (policy.settings.mode == Mode::audit) {
    decision = std::move(earlier);
    return;
  }
  decision.rewrites = std::move(earlier.rewrites);
  decision.findings.insert(decision.findings.begin(), earlier.findings.begin(),
                           earlier.findings.end());
  const auto own_faults = std::span(earlier.faults).subspan(policy.errors.size());
  decision.faults.insert(decision.faults.end(), own_faults.begin(), own_faults.end());
  for (const std::size_t index : policy.rewrites)
    decision.outcomes[index] = earlier.outcomes[index];
}

// Under rewrite_in_controller the plugin marks its jobs, so any other has been shown nothing yet.
std::string notices_for(const Decision& decision, const Submission& submission,
                        const Policy& policy, const SlurmRecord& job_desc) {
  if (decision.findings.empty() || !policy.settings.rewrite_in_controller ||
      policy.settings.notices == Notices::never ||
      (decision.rewrites.empty() && read_plugin_mark(job_desc))) {
    return {};
  }
  return render_problems({.findings = decision.findings}, submission, {});
}

// Gives the first candidate that passes. If none does, it gives the first of all.
Judged decide_candidates(const DecodedJob& decoded, const ControllerVisibility& visibility,
                         Site& site, OnError on_error, RequestTime& time) {
  DecideOptions options = options_within(time, visibility);
  options.runs = [&](const Rule& rule) { return visibility.runs(rule) && !time.whole.is_spent(); };
  options.knows = [&](const Fact& fact) {
    return visibility.knows(fact, decoded.uncertain) && !time.whole.is_spent();
  };
  std::optional<Judged> refused;
  for (const auto& [submission, before] : decoded.candidates) {
    const Policy& policy = visibility.policy();
    Judged judged{&submission, before ? decide_update(policy, *before, submission, site, options)
                                      : decide(policy, submission, site, options)};
    if (time.whole.was_spent()) {
      // An earlier refusal stands, or a user could escape it by making the request slow.
      if (refused) break;
      judged.decision.faults.push_back(
          {.message = fmt::format("the request takes more than {} ms to judge",
                                  time.whole.limit().count())});
    }
    if (!refuses(judged.decision, on_error)) return judged;
    const bool for_groups = is_refused_for_groups(policy, judged.decision);
    if (refused) {
      keep_common_findings(refused->decision, judged.decision);
    } else {
      refused = std::move(judged);
    }
    refused->refused_for_groups = refused->refused_for_groups || for_groups;
  }
  return std::move(refused).value();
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
  auto& [policy, visibility] = policy_.current(policy_path(settings), verdict.log);
  if (policy.settings.mode == Mode::off) return verdict;
  const OnError on_error = on_error_of(settings, policy_, verdict.log);

  RequestAnswers of_request(request, cache_);
  ControllerCluster cluster(request.part_list, request.slurm, cache_.cluster, policy.settings);
  Site site;
  site.add(of_request);
  site.add(cluster);
  RequestTime time;
  std::optional<RewrittenJob> rewritten;
  if (!is_update && visibility.runs_rewrites() && request.message != nullptr) {
    rewritten = rewrite_job({*request.message, request.job_desc, visibility, host_.release, site,
                             options_within(time, visibility)});
  }
  const DecodedJob decoded =
      is_update ? decode_update(request.job_desc, request.job_rec, visibility, host_.release, site)
                : decode_submission(request.job_desc, visibility, host_.release);
  if (decoded.candidates.empty()) return verdict;
  Judged judged = decide_candidates(decoded, visibility, site, on_error, time);
  // A user who has just joined a group must not be refused for what was true before.
  if (judged.refused_for_groups && of_request.asked_for_groups()) {
    site.recheck_groups();
    Judged again = decide_candidates(decoded, visibility, site, on_error, time);
    if (!time.whole.was_spent()) judged = std::move(again);
  }

  if (rewritten) add_rewrites(judged, *rewritten, policy);
  const Submission* submission = judged.submission;
  Decision& decision = judged.decision;
  policy_.log_new(decision.faults, verdict.log);
  log_faults(decision, policy);
  if (auto notice = cache_.users.take_notice()) verdict.log.push_back(*std::move(notice));
  if (auto notice = cache_.cluster.snapshot.take_notice())
    verdict.log.push_back(*std::move(notice));
  add_cluster_hints(decision, policy, *submission, site, options_within(time, visibility));
  verdict.accepted = !refuses(decision, on_error);
  if (!verdict.accepted) {
    verdict.message = render_decision(decision, *submission, policy, {.on_error = on_error});
  } else if (!is_update) {
    verdict.message = notices_for(decision, *submission, policy, request.job_desc);
  }
  if (verdict.message.ends_with('\n')) verdict.message.pop_back();
  // scrontab drops the message of a refusal, so the log is the only place to read it.
  if (!verdict.accepted && request.job_desc.is_true("cron_job")) {
    verdict.log.push_back(fmt::format("refused a crontab entry of uid {}:\n{}",
                                      of_request.owner().value_or(sender), verdict.message));
  }
  if (asks_for_audit_line(decision, policy)) {
    audit_.add(audit_record(std::move(decision), *submission, policy, site, on_error));
  }
  return verdict;
}

}  // namespace spolicy
