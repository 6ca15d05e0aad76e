#include "spank/cli/replay/replay.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <utility>

#include "spank/cli/common/shared_flags.hpp"

namespace spolicy {
namespace {

// The CPUs that this process may use, up to a number that is polite on a login node.
std::size_t threads_for_replay() {
  constexpr int most_threads = 8;
  cpu_set_t cpus{};
  if (sched_getaffinity(0, sizeof cpus, &cpus) != 0) return 1;
  return static_cast<std::size_t>(std::min(CPU_COUNT(&cpus), most_threads));
}

}  // namespace

Replay::Replay(ReplaySetup setup)
    : setup_(std::move(setup)), extra_options_(plugins_options(*setup_.policy)) {
  if (setup_.older) {
    older_.emplace(ReplayedPolicy{*setup_.older, setup_.older_cache});
    result_.changes.emplace();
  }
  if_gpus_untracked_ = result_;
}

// For what a record lacks.
Site Replay::fallback_for(const std::string& user) {
  Site site;
  site.add(stated_);
  if (setup_.snapshot) site.add(*setup_.snapshot);
  if (setup_.today) {
    site.add_function([this, &user](Question question, std::string_view key) {
      return setup_.today->ask(user, question, key);
    });
  }
  return site;
}

void Replay::add(const Record& record, std::size_t times) {
  if (record.components.empty() || !command_named(record.stamp->command)) {
    result_.skipped += times;
    if (if_gpus_untracked_) if_gpus_untracked_->skipped += times;
    return;
  }
  const Site fallback = fallback_for(record.stamp->user);
  const bool has_snapshot = setup_.snapshot != nullptr;
  MissingFacts missing;
  const Replayed now = replay_record(now_, record, fallback, has_snapshot, missing);
  std::optional<Replayed> before;
  if (older_) before = replay_record(*older_, record, fallback, has_snapshot, missing);
  audited_.add(*record.stamp, judged_job(*record.stamp, now, before, std::move(missing)), times);
}

// Also gives whether a rule went by the job's GPUs.
std::pair<JudgedJob, bool> Replay::evaluate(const SacctJob& job) {
  Site fallback = fallback_for(job.user);
  const PastRequest request = past_request(job, extra_options_, fallback);
  MissingFacts missing;
  note_missing_facts(fallback, missing);
  const Replayed now = replay_sacct_job(now_, job, request, fallback, missing);
  std::optional<Replayed> before;
  if (older_) before = replay_sacct_job(*older_, job, request, fallback, missing);
  const Stamp stamp{.time = job.day ? to_text(*job.day) : "unknown", .user = job.user};
  return {judged_job(stamp, now, before, std::move(missing)),
          (now.read_gpus || (before && before->read_gpus)) && !request.is_whole_line};
}

Replay::JudgedSacctJob Replay::judge(const SacctJob& job, bool gpus_may_be_untracked) {
  auto [as_recorded, read_gpus] = evaluate(job);
  JudgedSacctJob judged{std::move(as_recorded), job.requested.gpus > 0};
  if (read_gpus && gpus_may_be_untracked && !judged.has_gpus) {
    SacctJob untracked = job;
    untracked.requested.gpus.reset();
    judged.if_gpus_untracked = evaluate(untracked).first;
  }
  return judged;
}

void Replay::add_helpers() {
  // --look-up asks the controller, which one thread should do, and once.
  static const std::size_t threads = threads_for_replay();
  while (!setup_.today && helpers_.size() + 1 < threads) {
    ReplaySetup setup{setup_.policy, setup_.older, setup_.stated};
    if (setup_.snapshot)
      setup.snapshot = std::make_unique<NamedSnapshot>(now_.policy.settings.snapshot_path.value());
    helpers_.push_back(std::make_unique<Replay>(std::move(setup)));
  }
}

void Replay::add(const std::vector<SacctJob>& jobs) {
  if (jobs.size() >= jobs_in_batch) add_helpers();
  std::vector<JudgedSacctJob> judged(jobs.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&](Replay* replay) {
    for (std::size_t at = next++; at < jobs.size(); at = next++)
      judged[at] = replay->judge(jobs[at], if_gpus_untracked_.has_value());
  };
  std::vector<std::future<void>> others;
  others.reserve(helpers_.size());
  for (const auto& helper : helpers_)
    others.push_back(std::async(std::launch::async | std::launch::deferred, work, helper.get()));
  work(this);
  for (std::future<void>& other : others) other.get();

  for (const auto& [as_recorded, has_gpus, untracked] : judged) {
    count_job(result_, now_.policy, as_recorded, 1);
    if (has_gpus) if_gpus_untracked_.reset();
    if (if_gpus_untracked_)
      count_job(*if_gpus_untracked_, now_.policy, untracked ? *untracked : as_recorded, 1);
  }
}

}  // namespace spolicy
