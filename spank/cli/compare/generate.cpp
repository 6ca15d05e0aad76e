#include "spank/cli/compare/generate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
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
  std::optional<NumberOption> usual;  // The first way to give it a number.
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
    const auto counted = options.size() == 1 ? number_option(options.front()) : std::nullopt;
    if (!choices.usual && counted && counted->number > 0) choices.usual = counted;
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

// A filter often has other limits for each count of GPUs.
std::string gpu_count_in(const GeneratedJob& job) {
  const auto gres = std::ranges::find(job.options, "gres", &GivenOption::name);
  const auto count = gres != job.options.end() ? number_option(*gres) : std::nullopt;
  return count ? std::to_string(count->number) : "";
}

// It keeps each job that reaches something new, and makes the next ones from those.
class JobGenerator {
 public:
  JobGenerator(std::vector<Choices> all, const std::function<Reach(const GeneratedJob&)>& try_job)
      : all_(std::move(all)), try_job_(try_job) {}

  bool run(const GeneratedJob& plain) {
    plain_ = plain;
    visit(plain);
    if (kept_.empty()) kept_ = {plain};
    // The options that got a job this far come first, with those that are read where it has got to.
    for (std::size_t own = 0, any = 0; any < kept_.size() && !is_done();) {
      if (own < kept_.size()) {
        vary(own++, true);
      } else {
        vary(any++, false);
      }
    }
    visit_at_random();
    most_jobs_ = tried_.size() + jobs_of_stage;
    for (std::size_t idle = 0; !starts_.empty() && !is_done();) {
      const auto start = starts_.extract(starts_.begin());
      const std::size_t before = tried_.size();
      find_bounds(start.mapped());
      idle = start.key() != Turn::last ? 0 : idle + tried_.size() - before;
      if (idle > patience) break;
    }
    return !is_late_ && starts_.lower_bound(Turn::last) == starts_.begin();
  }

 private:
  static constexpr std::size_t jobs_of_stage = 20'000;
  // A search ends once so many jobs in a row have reached nothing new.
  static constexpr std::size_t patience = 3000;
  // Most bounds show from a job that is at the edge of being refused, so those come first.
  enum class Turn : std::uint8_t { first, second, refused, last };

  [[nodiscard]] bool is_done() const { return is_late_ || tried_.size() >= most_jobs_; }

  const Reach& visit(const GeneratedJob& job) {
    static const Reach untried;
    if (is_done()) return untried;
    const std::string kind = job.is_step ? " step " : " ";
    const auto [entry, is_first] = tried_.try_emplace(job.user + kind + command_line_of(job));
    if (!is_first) return entry->second;
    const Reach& reach = entry->second = try_job_(job);
    is_late_ = reach.is_last;
    if (reach.is_new) kept_.push_back(job);
    if (reach.is_new && !reach.is_accepted) starts_.emplace(Turn::refused, job);
    if (!reach.is_accepted) return reach;
    for (const GivenOption& each : job.options) add_start(job, Turn::first, each.name);
    add_start(job, Turn::first, gpu_count_in(job));
    add_start(job, reach.is_new ? Turn::second : Turn::last, reach.treatment);
    if (job.user == plain_.user && !std::exchange(has_good_job_, true)) vary_good_job(job);
    return reach;
  }

  void vary_good_job(const GeneratedJob& job) {
    for (const Choices& choices : all_) {
      for (const JobChange& change : choices.changes) {
        GeneratedJob start = job;
        change(start);
        const std::size_t before = kept_.size();
        const Reach& reach = visit(start);
        if (!choices.selects_rules || kept_.size() > before) continue;
        kept_.push_back(start);
        if (reach.is_accepted) starts_.emplace(Turn::second, start);
      }
    }
  }

  // Where there are too many to try, each job that is waiting gets an equal share, and so does each
  // of its options.
  void vary(std::size_t position, bool only_own_options) {
    const GeneratedJob start = kept_[position];
    const List& topics = visit(start).topics;
    std::multimap<std::size_t, const Choices*> by_size;
    for (const Choices& choices : all_) {
      if (!only_own_options || choices.is_chosen(start) ||
          std::ranges::count(topics, choices.topic) > 0)
        by_size.emplace(choices.changes.size(), &choices);
    }
    std::size_t left = (most_jobs_ - tried_.size()) / (kept_.size() - position);
    for (std::size_t waiting = by_size.size(); const auto& [size, choices] : by_size) {
      const std::size_t share = std::min(size, left / waiting--);
      left -= share;
      for (const JobChange& change : choices->changes) {
        if (chance_() % size >= share) continue;
        GeneratedJob job = start;
        change(job);
        visit(job);
      }
    }
  }

  void add_start(const GeneratedJob& job, Turn turn, const std::string& what_is_new) {
    if (seen_in_starts_.insert(what_is_new).second) starts_.emplace(turn, job);
  }

  // For each number of the job, tries both sides of each point at which the filter starts
  // to treat the job differently. No file need mention that number, as for memory per CPU.
  void find_bounds(const GeneratedJob& start) {
    std::map<std::string, NumberOption> options;
    for (const GivenOption& given : start.update ? OptionList{*start.update} : start.options) {
      if (const auto own = number_option(given)) options.emplace(topic_of(given.name), *own);
    }
    for (const Choices& choices : all_) {
      if (choices.usual && !start.update) options.emplace(choices.topic, *choices.usual);
    }
    for (const auto& [topic, option] : options) {
      std::size_t most_bounds = 32;
      bisect(start, option, 1, option.number, most_bounds);
      bisect(start, option, option.number, option.largest, most_bounds);
    }
  }

  void bisect(const GeneratedJob& start, const NumberOption& option, Count low, Count high,
              std::size_t& bounds_left) {
    const auto with = [&](Count number) {
      GeneratedJob job = start;
      if (job.update) job.update = option.with(number);
      if (!job.update) set_options(job, {option.with(number)});
      return job;
    };
    if (low >= high || bounds_left == 0 ||
        visit(with(low)).treatment == visit(with(high)).treatment)
      return;
    const std::string topic = topic_of(option.name);
    std::set<Count>& known = bounds_[topic];
    if (low + 1 == high) {
      --bounds_left;
      known.insert({low, high});
      const bool refuses = visit(with(low)).is_accepted != visit(with(high)).is_accepted;
      for (const Count side : {low, high}) {
        const GeneratedJob job = with(side);
        if (!visit(job).is_accepted) continue;
        add_start(job, refuses ? Turn::first : Turn::second,
                  fmt::format("{}={} {}", topic, side, refuses ? gpu_count_in(job) : "any"));
      }
      return;
    }
    // Other jobs have often had the same bound.
    const std::vector<Count> likely(known.upper_bound(low), known.lower_bound(high));
    const Count middle = likely.empty() ? std::midpoint(low, high) : likely[likely.size() / 2];
    bisect(start, option, low, middle, bounds_left);
    bisect(start, option, middle, high, bounds_left);
  }

  void visit_at_random() {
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
  std::size_t most_jobs_ = jobs_of_stage;
  GeneratedJob plain_;
  bool has_good_job_ = false;
  std::map<std::string, Reach> tried_;
  std::vector<GeneratedJob> kept_;
  std::multimap<Turn, GeneratedJob> starts_;  // The jobs that wait for find_bounds().
  std::set<std::string> seen_in_starts_;
  std::map<std::string, std::set<Count>> bounds_;  // By topic.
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
