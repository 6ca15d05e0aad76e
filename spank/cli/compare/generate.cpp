#include "spank/cli/compare/generate.hpp"

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <utility>

#include "spank/host/system/users.hpp"

namespace spolicy {
namespace {

using JobChange = std::function<void(GeneratedJob&)>;

// The ways to set one thing in a job. Each replaces what the job had.
struct Choices {
  std::function<bool(const GeneratedJob&)> is_chosen;
  std::vector<JobChange> changes;
  bool selects_rules = false;  // Each value may have rules of its own, as a partition has.
  std::string topic;
};

void set_options(GeneratedJob& job, const OptionList& options) {
  Component component{std::move(job.options)};
  for (const GivenOption& each : options) component.set(each);
  job.options = std::move(component.options);
  std::ranges::sort(job.options, {}, &GivenOption::name);
}

Choices choices_for(const std::string& topic, const Mentioned& mentioned) {
  const auto is_of_topic = [topic](const GivenOption& each) {
    return topic_of(each.name) == topic;
  };
  Choices choices{
      [=](const GeneratedJob& job) { return std::ranges::any_of(job.options, is_of_topic); },
      {},
      topic == "partition" || topic == user_topic || mentioned.is_key,
      topic};
  auto& changes = choices.changes;
  if (topic == user_topic) {
    for (const std::string& name : mentioned.names)
      changes.emplace_back([name](GeneratedJob& job) { job.user = name; });
    for (const Count id : mentioned.numbers) {
      for (const Count each : {id - 1, id, id + 1}) {
        if (id < 100 || id > INT32_MAX) continue;  // It is unlikely to be an id.
        const auto user = static_cast<uid_t>(each);
        changes.emplace_back([name = text_in_answer(user_name(find_user(user), user))](
                                 GeneratedJob& job) { job.user = name.value_or(job.user); });
      }
    }
    return choices;
  }
  if (topic == program_topic) {
    choices.is_chosen = [](const GeneratedJob& job) { return !job.program.empty(); };
    for (const List& program : programs_for(mentioned))
      changes.emplace_back([program](GeneratedJob& job) { job.program = program; });
    return choices;
  }
  auto spellings = spellings_of(topic, mentioned);
  spellings.emplace_back();  // It leaves the option out.
  for (const OptionList& options : spellings) {
    changes.emplace_back([is_of_topic, options](GeneratedJob& job) {
      std::erase_if(job.options, is_of_topic);
      set_options(job, options);
    });
  }
  return choices;
}

Choices choices_of_update(const Mentions& mentions) {
  Choices choices{[](const GeneratedJob& job) { return job.update.has_value(); }};
  for (const auto& [topic, mentioned] : mentions) {
    for (const OptionList& options : spellings_of(topic, mentioned)) {
      if (options.size() == 1 && !update_key(options.front().name).empty())
        choices.changes.emplace_back(
            [options](GeneratedJob& job) { job.update = options.front(); });
    }
  }
  // A filter may refuse any update at all.
  choices.changes.emplace_back([](GeneratedJob& job) { job.update = {"comment", "other"}; });
  return choices;
}

Choices choices_of_command(bool with_steps) {
  Choices choices{[](const GeneratedJob& job) { return job.command != Command::sbatch; }, {}, true};
  const auto add = [&choices](Command command, bool is_step) {
    choices.changes.emplace_back([=](GeneratedJob& job) {
      job.command = command;
      job.is_step = is_step;
    });
  };
  for (const Command command : {Command::sbatch, Command::salloc, Command::srun})
    add(command, false);
  if (with_steps) add(Command::srun, true);
  return choices;
}

// It keeps each job that reaches something new, and makes the next ones from those.
class JobGenerator {
 public:
  JobGenerator(std::vector<Choices> all, const std::function<Reach(const GeneratedJob&)>& try_job)
      : all_(std::move(all)), try_job_(try_job) {
    for (const Choices& choices : all_) changes_ += choices.changes.size();
  }

  bool run(const GeneratedJob& plain) {
    plain_ = plain;
    visit(plain);
    if (kept_.empty()) kept_ = {plain};
    // The options that got a job this far come first, with those that are read where it has got to.
    for (std::size_t own = 0, any = 0; any < kept_.size() && !is_done();) {
      if (own < kept_.size()) {
        vary_own_options(GeneratedJob(kept_[own]), List(topics_[own]));
        ++own;
      } else {
        vary_all_options(GeneratedJob(kept_[any]), kept_.size() - any);
        ++any;
      }
    }
    visit_at_random();
    return !is_late_;
  }

 private:
  static constexpr std::size_t most_jobs = 20'000;

  [[nodiscard]] bool is_done() const { return is_late_ || tried_.size() >= most_jobs; }

  void visit(const GeneratedJob& job) {
    if (is_done()) return;
    const std::string kind = job.is_step ? " step " : " ";
    if (!tried_.insert(job.user + kind + command_line_of(job)).second) return;
    const Reach reach = try_job_(job);
    is_late_ = reach.is_last;
    if (reach.is_new) topics_[kept_.size()] = reach.topics;
    if (reach.is_new) kept_.push_back(job);
    if (!reach.is_accepted || job.user != plain_.user || std::exchange(has_good_job_, true)) return;
    for (const Choices& choices : all_) {
      for (const JobChange& change : choices.changes) {
        if (!choices.selects_rules) break;
        GeneratedJob start = job;
        change(start);
        const std::size_t before = kept_.size();
        visit(start);
        if (kept_.size() == before) kept_.push_back(start);
      }
    }
  }

  void visit(GeneratedJob job, const JobChange& change) {
    change(job);
    visit(job);
  }

  void vary_own_options(const GeneratedJob& start, const List& topics) {
    for (const Choices& choices : all_) {
      if (!choices.is_chosen(start) && std::ranges::count(topics, choices.topic) == 0) continue;
      for (const JobChange& change : choices.changes) visit(start, change);
    }
  }

  // Where there are too many to try, the jobs that are waiting get an equal share.
  void vary_all_options(const GeneratedJob& start, std::size_t waiting) {
    const std::size_t share = (most_jobs - tried_.size()) / waiting;
    for (const Choices& choices : all_) {
      for (const JobChange& change : choices.changes) {
        if (chance_() % changes_ < share) visit(start, change);
      }
    }
  }

  // It ends once so many jobs in a row have reached nothing new.
  void visit_at_random() {
    constexpr std::size_t patience = 3000;
    const auto pick = [this](const auto& items) -> const auto& {
      return items[chance_() % items.size()];
    };
    for (std::size_t idle = 0; idle < patience && !is_done(); ++idle) {
      GeneratedJob job = pick(kept_);
      for (auto changes = chance_() % 3; changes < 4; ++changes) pick(pick(all_).changes)(job);
      const std::size_t before = kept_.size();
      visit(job);
      if (kept_.size() > before) idle = 0;
    }
  }

  std::vector<Choices> all_;
  const std::function<Reach(const GeneratedJob&)>& try_job_;
  std::size_t changes_ = 0;
  GeneratedJob plain_;
  bool has_good_job_ = false;
  std::set<std::string> tried_;
  std::vector<GeneratedJob> kept_;
  std::map<std::size_t, List> topics_;  // By the position in `kept_`.
  // NOLINTNEXTLINE(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed): runs must repeat.
  std::minstd_rand chance_{1};
  bool is_late_ = false;
};

}  // namespace

bool generate_jobs(const Mentions& mentions, const std::vector<OptionList>& conditions,
                   const GeneratedJob& plain, OtherRequests others,
                   const std::function<Reach(const GeneratedJob&)>& try_job) {
  std::vector<Choices> all{choices_of_command(others == OtherRequests::steps)};
  for (const auto& [topic, mentioned] : mentions) all.push_back(choices_for(topic, mentioned));
  Choices of_rules{[](const GeneratedJob& /*job*/) { return false; }, {}, true};
  for (const OptionList& options : conditions)
    of_rules.changes.emplace_back([options](GeneratedJob& job) { set_options(job, options); });
  if (!conditions.empty()) all.push_back(std::move(of_rules));
  if (others == OtherRequests::updates) all.push_back(choices_of_update(mentions));
  return JobGenerator(std::move(all), try_job).run(plain);
}

}  // namespace spolicy
