#include "spank/cli/replay/replay.hpp"

#include <algorithm>
#include <utility>

#include "spank/cli/common/shared_flags.hpp"
#include "spank/cli/replay/recorded_job.hpp"
#include "spank/cli/replay/replay_sacct.hpp"

namespace spolicy {
namespace {

void note_missing_facts(Site& site, MissingFacts& missing) {
  site.add_function([&missing](Question question, std::string_view key) {
    if (std::string name = fact_that_answers(question, key); !name.empty())
      missing.insert(std::move(name));
    return Unknown{};
  });
}

bool may_change_verdict(const Rule& rule) {
  return rule.kind != Rule::Kind::check || rule.level == Level::reject;
}

}  // namespace

Replay::Replay(ReplaySetup setup)
    : setup_(std::move(setup)),
      visibility_(*setup_.policy),
      possible_spellings_(*setup_.policy),
      extra_options_(plugins_options(*setup_.policy)) {
  if (setup_.older) {
    older_visibility_.emplace(*setup_.older);
    older_possible_spellings_.emplace(*setup_.older);
    result_.changes.emplace();
  }
  if_gpus_untracked_ = result_;
}

// For what a line did not record.
void Replay::add_fallbacks(Site& site, const std::string& user) {
  site.add(stated_);
  if (setup_.snapshot) site.add(*setup_.snapshot);
  if (!setup_.today) return;
  site.add_function([this, &user](Question question, std::string_view key) {
    return setup_.today->ask(user, question, key);
  });
}

Replayed Replay::evaluate(const ControllerVisibility& visibility, PolicyCache& cache,
                          const Record& record, MissingFacts& missing) {
  const Policy& policy = visibility.policy();
  const bool of_controller = record.stamp->gate == "controller";
  RecordedJob job(record, setup_.snapshot != nullptr);
  Site site;
  site.add(job);
  add_fallbacks(site, record.stamp->user);
  // A command that does not look up the default account and QOS takes them as absent.
  if (!of_controller && !policy.settings.look_up_defaults) {
    site.add_function([](Question question, std::string_view) {
      return domain_of(question) == Domain::accounting ? Answer(Absent{}) : Unknown{};
    });
  }
  note_missing_facts(site, missing);
  const auto knows = [&](const Fact& fact) {
    if (job.knows(fact) && (!of_controller || visibility.knows(fact, {}))) return true;
    missing.insert(fact.name);
    return false;
  };
  Replayed replayed{
      decide_past_job(policy, job.submission(), site, {.cache = &cache, .knows = knows}, missing)};
  const auto may_reject = [&](const Rule& rule) {
    return replayed.decision.outcomes[rule.index.value()] == Outcome::unjudged &&
           may_change_verdict(rule);
  };
  replayed.undecided = !replayed.rejected() && policy.settings.mode == Mode::enforce &&
                       std::ranges::any_of(policy.rules, may_reject);
  return replayed;
}

ReplaySetup Replay::setup_for_helper() const {
  ReplaySetup setup{setup_.policy, setup_.older, setup_.stated};
  if (setup_.snapshot)
    setup.snapshot = std::make_unique<NamedSnapshot>(setup_.policy->settings.snapshot_path.value());
  return setup;
}

void Replay::add(const Record& record, std::size_t times) {
  const bool is_skipped = record.components.empty() || !command_named(record.stamp->command);
  JudgedJob job{*record.stamp, times};
  if (!is_skipped) job.now = evaluate(visibility_, setup_.cache, record, job.missing);
  if (!is_skipped && older_visibility_)
    job.before = evaluate(*older_visibility_, setup_.older_cache, record, job.missing);
  for (ReplayResult* result : {&result_, if_gpus_untracked_ ? &*if_gpus_untracked_ : nullptr}) {
    if (result != nullptr && is_skipped) result->skipped += times;
    if (result != nullptr && !is_skipped) count_job(*result, *setup_.policy, job);
  }
}

// Returns whether a rule went by the job's GPUs.
bool Replay::evaluate(const SacctJob& job, JudgedJob& judged) {
  Site fallback;
  add_fallbacks(fallback, job.user);
  const PastRequest request = past_request(job, extra_options_, fallback);
  note_missing_facts(fallback, judged.missing);
  ReplayedSacctJob now =
      replay_sacct_job(possible_spellings_, setup_.cache, job, request, fallback, judged.missing);
  bool read_gpus = now.read_gpus;
  judged.now = std::move(now);
  if (setup_.older) {
    ReplayedSacctJob before = replay_sacct_job(*older_possible_spellings_, setup_.older_cache, job,
                                               request, fallback, judged.missing);
    read_gpus = read_gpus || before.read_gpus;
    judged.before = std::move(before);
  }
  return read_gpus && !request.is_whole_line;
}

JudgedSacctJob Replay::judge(const SacctJob& job, bool gpus_may_be_untracked) {
  const Stamp stamp{.time = job.day ? to_text(*job.day) : "unknown", .user = job.user};
  JudgedSacctJob judged{{stamp}, job.requested.gpus > 0};
  if (evaluate(job, judged.as_recorded) && gpus_may_be_untracked && !judged.has_gpus) {
    SacctJob untracked = job;
    untracked.requested.gpus.reset();
    evaluate(untracked, judged.if_gpus_untracked.emplace(judged.as_recorded));
  }
  return judged;
}

void Replay::count(const JudgedSacctJob& job) {
  count_job(result_, *setup_.policy, job.as_recorded);
  if (job.has_gpus) if_gpus_untracked_.reset();
  if (!if_gpus_untracked_) return;
  count_job(*if_gpus_untracked_, *setup_.policy,
            job.if_gpus_untracked ? *job.if_gpus_untracked : job.as_recorded);
}

}  // namespace spolicy
