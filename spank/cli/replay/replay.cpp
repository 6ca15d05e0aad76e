#include "spank/cli/replay/replay.hpp"

#include <algorithm>
#include <utility>

#include "spank/cli/common/shared_flags.hpp"
#include "spank/cli/replay/recorded_job.hpp"
#include "spank/cli/replay/replay_sacct.hpp"
#include "spank/policy/facts/stated_site.hpp"

namespace spolicy {
namespace {

// Answers facts that a line did not record from --fact and --look-up, and notes those it cannot.
class FallbackSite final : public Site {
 public:
  FallbackSite(ReplaySetup& setup, const std::string& user, MissingFacts* missing)
      : setup_(setup), user_(user), missing_(missing) {}

  [[nodiscard]] bool is_cached(Question question, std::string_view key) const override {
    return !setup_.stated.empty() && setup_.stated.contains(fact_that_answers(question, key));
  }

  Answer ask(Question question, std::string_view key) override {
    if (is_cached(question, key)) return setup_.stated.at(fact_that_answers(question, key));
    Answer answer = Unknown{};
    if (setup_.snapshot && is_for_controller(question) &&
        source_of(question) != AnswerSource::submit_node) {
      answer = setup_.snapshot->ask(question, key);
    } else if (setup_.today) {
      answer = setup_.today->ask(
          user_, question == Question::listed_groups ? Question::groups : question, key);
    }
    if (missing_ == nullptr || !std::holds_alternative<Unknown>(answer)) return answer;
    if (std::string name = fact_that_answers(question, key); !name.empty())
      missing_->insert(std::move(name));
    return answer;
  }

  Cluster* cluster(Question question) override {
    return setup_.snapshot && !is_cached(question, {}) ? &setup_.snapshot->records() : nullptr;
  }

 private:
  ReplaySetup& setup_;
  const std::string& user_;
  MissingFacts* missing_;
};

bool may_change_verdict(const Rule& rule) {
  return rule.kind != Rule::Kind::check || rule.level == Level::reject;
}

}  // namespace

Replay::Replay(ReplaySetup setup)
    : setup_(std::move(setup)),
      visibility_(setup_.policy),
      needed_ways_(setup_.policy),
      extra_options_(plugins_options(setup_.policy)) {
  if (setup_.older) {
    older_visibility_.emplace(*setup_.older);
    older_needed_ways_.emplace(*setup_.older);
    result_.changes.emplace();
  }
  if_gpus_untracked_ = result_;
}

Replayed Replay::evaluate(const ControllerVisibility& visibility, const Record& record,
                          MissingFacts& missing) {
  const Policy& policy = visibility.policy();
  FallbackSite fallback(setup_, record.stamp->user, &missing);
  RecordedJob job(record, fallback);
  const bool of_controller = record.stamp->gate == "controller";
  const auto knows = [&](const Fact& fact) {
    if (job.knows(fact) && (!of_controller || visibility.knows(fact, {}))) return true;
    missing.insert(fact.name);
    return false;
  };
  Replayed replayed{decide_past_job(policy, job.submission(), job, {.knows = knows}, missing)};
  const auto may_reject = [&](const Rule& rule) {
    return replayed.decision.outcomes[rule.index.value()] == Outcome::unjudged &&
           may_change_verdict(rule);
  };
  replayed.undecided = !replayed.rejected() && policy.settings.mode == Mode::enforce &&
                       std::ranges::any_of(policy.rules, may_reject);
  return replayed;
}

void Replay::add(const Record& record, std::size_t times) {
  const bool is_skipped = record.components.empty() || !command_named(record.stamp->command);
  JudgedJob job{*record.stamp, times};
  if (!is_skipped) job.now = evaluate(visibility_, record, job.missing);
  if (!is_skipped && older_visibility_)
    job.before = evaluate(*older_visibility_, record, job.missing);
  for (ReplayResult* result : {&result_, if_gpus_untracked_ ? &*if_gpus_untracked_ : nullptr}) {
    if (result != nullptr && is_skipped) result->skipped += times;
    if (result != nullptr && !is_skipped) count_job(*result, setup_.policy, job);
  }
}

// Returns whether a rule went by the job's GPUs.
bool Replay::evaluate(const SacctJob& job, JudgedJob& judged) {
  FallbackSite quiet(setup_, job.user, nullptr);
  FallbackSite fallback(setup_, job.user, &judged.missing);
  const PastRequest request = past_request(job, extra_options_, quiet);
  ReplayedSacctJob now = replay_sacct_job(needed_ways_, job, request, fallback, judged.missing);
  bool read_gpus = now.read_gpus;
  judged.now = std::move(now);
  if (setup_.older) {
    ReplayedSacctJob before =
        replay_sacct_job(*older_needed_ways_, job, request, fallback, judged.missing);
    read_gpus = read_gpus || before.read_gpus;
    judged.before = std::move(before);
  }
  return read_gpus && !request.is_whole_line;
}

JudgedSacctJob Replay::judge(const SacctJob& job, bool gpus_may_be_untracked) {
  const Stamp stamp{.time = job.day ? to_text(*job.day) : "unknown", .user = job.user};
  JudgedSacctJob judged{&setup_.policy, {stamp}, job.requested.gpus > 0};
  if (evaluate(job, judged.as_recorded) && gpus_may_be_untracked && !judged.has_gpus) {
    SacctJob untracked = job;
    untracked.requested.gpus.reset();
    evaluate(untracked, judged.if_gpus_untracked.emplace(judged.as_recorded));
  }
  return judged;
}

void Replay::count(const JudgedSacctJob& job) {
  count_job(result_, *job.policy, job.as_recorded);
  if (job.has_gpus) if_gpus_untracked_.reset();
  if (!if_gpus_untracked_) return;
  count_job(*if_gpus_untracked_, *job.policy,
            job.if_gpus_untracked ? *job.if_gpus_untracked : job.as_recorded);
}

}  // namespace spolicy
