#include "spank/cli/compare/generate.hpp"

#include <algorithm>
#include <chrono>
#include <random>
#include <set>

namespace spolicy {
namespace {

using JobChange = std::function<void(GeneratedJob&)>;
using JobChanges = std::vector<JobChange>;

// Each replaces what the job had for the topic.
JobChanges changes_of_topic(const std::string& topic, const Mentioned& mentioned) {
  JobChanges changes;
  if (topic == user_topic) {
    for (const std::string& name : mentioned.names)
      changes.emplace_back([name](GeneratedJob& job) { job.user = name; });
    return changes;
  }
  for (const OptionList& options : spellings_of(topic, mentioned)) {
    changes.emplace_back([topic, options](GeneratedJob& job) {
      Component component{std::move(job.options)};
      std::erase_if(component.options,
                    [&](const GivenOption& each) { return topic_of(each.name) == topic; });
      for (const GivenOption& each : options) component.set(each);
      job.options = std::move(component.options);
      std::ranges::sort(job.options, {}, &GivenOption::name);
    });
  }
  return changes;
}

class JobGenerator {
 public:
  explicit JobGenerator(const std::function<bool(const GeneratedJob&)>& try_job)
      : try_job_(try_job) {}

  bool run(const Mentions& mentions, const GeneratedJob& plain) {
    std::vector<JobChanges> topics{{[](GeneratedJob& job) { job.command = Command::salloc; },
                                    [](GeneratedJob& job) { job.command = Command::srun; }}};
    JobChanges partitions;
    for (const auto& [topic, mentioned] : mentions) {
      JobChanges changes = changes_of_topic(topic, mentioned);
      if (topic == "partition") partitions = changes;
      if (!changes.empty()) topics.push_back(std::move(changes));
    }
    visit(plain);
    kept_ = {plain};
    visit_each_change(plain, topics);
    // Most rules are for one partition.
    for (const JobChange& change : partitions) {
      GeneratedJob job = plain;
      change(job);
      if (tried_.size() < most_jobs / 3) visit_each_change(job, topics);
    }
    for (std::size_t at = 1; at < kept_.size() && tried_.size() < most_jobs * 2 / 3; ++at)
      visit_each_change(GeneratedJob(kept_[at]), topics);
    visit_at_random(topics);
    return !is_late();
  }

 private:
  static constexpr std::size_t most_jobs = 20'000;

  [[nodiscard]] bool is_late() const { return std::chrono::steady_clock::now() > deadline_; }

  void visit(const GeneratedJob& job) {
    if (is_late() || !tried_.insert(job.user + " " + command_line_of(job)).second) return;
    if (try_job_(job)) kept_.push_back(job);
  }

  void visit_each_change(const GeneratedJob& start, const std::vector<JobChanges>& topics) {
    for (const JobChanges& changes : topics) {
      for (const JobChange& change : changes) {
        GeneratedJob job = start;
        change(job);
        visit(job);
      }
    }
  }

  // It ends once so many jobs in a row have reached nothing new.
  void visit_at_random(const std::vector<JobChanges>& topics) {
    constexpr std::size_t patience = 3000;
    std::minstd_rand chance;  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed):
                              // runs must repeat.
    const auto pick = [&chance](const auto& items) -> const auto& {
      return items[chance() % items.size()];
    };
    for (std::size_t idle = 0; idle < patience && tried_.size() < most_jobs; ++idle) {
      GeneratedJob job = pick(kept_);
      for (auto changes = chance() % 3; changes < 4; ++changes) pick(pick(topics))(job);
      const std::size_t before = kept_.size();
      visit(job);
      if (kept_.size() > before) idle = 0;
    }
  }

  const std::function<bool(const GeneratedJob&)>& try_job_;
  std::set<std::string> tried_;
  std::vector<GeneratedJob> kept_;
  std::chrono::steady_clock::time_point deadline_ =
      std::chrono::steady_clock::now() + std::chrono::minutes(1);
};

}  // namespace

bool generate_jobs(const Mentions& mentions, const GeneratedJob& plain,
                   const std::function<bool(const GeneratedJob&)>& try_job) {
  return JobGenerator(try_job).run(mentions, plain);
}

}  // namespace spolicy
