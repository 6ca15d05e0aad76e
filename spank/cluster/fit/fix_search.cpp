#include "spank/cluster/fit/fix_search.hpp"

#include <algorithm>
#include <cstdint>

#include "parser/read.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/fit/option_numbers.hpp"
#include "spank/cluster/request/gres_request.hpp"

namespace spolicy {
namespace {

// How far a changed job gets.
enum class Progress : std::uint8_t {
  none,
  past_obstacle,  // Only obstacles that come later are left.
  clear,          // Only those are left that it had before, and that have nothing to do with this.
};

bool is_same(const Obstacle& one, const Obstacle& other) {
  return one.check == other.check && one.subject == other.subject;
}

Component with_fix(const Component& component, const Fix& fix) {
  Component changed{component.options};
  for (const auto& [option, value] : fix) {
    if (value) {
      changed.set({option, value});
    } else {
      changed.erase(option);
    }
  }
  return changed;
}

// Slurm may then still look for a node that can hold all of --ntasks-per-node.
bool has_spare_tasks_per_node(const Component& component) {
  const auto tasks = positive_option(component, "ntasks");
  return tasks && positive_option(component, "ntasks-per-node") > tasks;
}

class FixSearch {
 public:
  FixSearch(const FitContext& context, const Component& component, const Prospect& prospect,
            const Obstacle& obstacle)
      : context_(context), component_{component.options}, before_(prospect), obstacle_(obstacle) {
    // The job's other partitions would only slow the search down.
    if (prospect.partition != nullptr) component_.set({"partition", prospect.partition->name});
    for (const std::string_view name : split(obstacle.options, ' ')) {
      const GivenOption* given = component.find(name);
      if (given != nullptr && std::ranges::find(options_, given) == options_.end()) {
        options_.push_back(given);
      }
    }
  }

  Fix best_fix() {
    // The name that was meant is the right fix, whatever else is wrong with the job.
    if (obstacle_.check <= Check::license && !obstacle_.suggestions.empty() &&
        is_likely_typo(obstacle_.suggestions.front())) {
      return obstacle_.suggestions.front();
    }
    for (const Progress wanted : {Progress::clear, Progress::past_obstacle}) {
      if (auto fix = suggested(wanted)) return *fix;
      if (auto fix = by_lowering_one(wanted)) return *fix;
    }
    if (auto fix = by_lowering_several()) return *fix;
    for (const Progress wanted : {Progress::clear, Progress::past_obstacle}) {
      if (auto fix = by_dropping(wanted)) return *fix;
    }
    return {};
  }

  std::optional<std::string> other_partition() {
    if (before_.partition == nullptr) return std::nullopt;
    const auto& [all, default_name] = context_.cluster.partitions();
    Names names = all;
    std::stable_partition(names.begin(), names.end(),
                          [&usual = default_name](auto& name) { return name == usual; });
    for (const std::string& name : names) {
      const Partition* partition = context_.cluster.partition(name);
      if (partition == nullptr || partition->is_hidden || !partition->is_up) continue;
      if (may_exclude_account(context_, component_, *partition)) continue;
      const Fix fix{{"partition", name}};
      const auto prospects = prospects_of(context_, with_fix(component_, fix));
      if (std::ranges::any_of(prospects, &Prospect::is_clear) && context_.permits(fix)) return name;
    }
    return std::nullopt;
  }

 private:
  bool is_likely_typo(const Fix& fix) {
    const auto asked = component_.text(fix.front().option);
    const Names meant{fix.front().value.value_or("")};
    return asked && nearest(lower_case(*asked), meant) && reaches(fix, Progress::past_obstacle);
  }

  [[nodiscard]] Progress progress_in(const Prospect& after) const {
    Progress progress = Progress::clear;
    for (const Obstacle& left : after.obstacles) {
      if (is_same(left, obstacle_)) return Progress::none;
      const bool is_old = std::ranges::any_of(
          before_.obstacles, [&left](const Obstacle& each) { return is_same(each, left); });
      if (!is_old && left.check < obstacle_.check) return Progress::none;
      if (!is_old) progress = Progress::past_obstacle;
    }
    return progress;
  }

  [[nodiscard]] bool gets_past(const Fix& fix, Progress wanted) const {
    return std::ranges::any_of(prospects_of(context_, with_fix(component_, fix)),
                               [&](const Prospect& after) { return progress_in(after) >= wanted; });
  }

  // The command must take the changed line too.
  [[nodiscard]] bool reaches(const Fix& fix, Progress wanted) const {
    const Component changed = with_fix(component_, fix);
    return gets_past(fix, wanted) && !find_new_conflict(context_.submission, component_, changed) &&
           (!has_spare_tasks_per_node(changed) || has_spare_tasks_per_node(component_)) &&
           context_.permits(fix);
  }

  [[nodiscard]] std::optional<Fix> suggested(Progress wanted) const {
    for (const Fix& fix : obstacle_.suggestions) {
      if (reaches(fix, wanted)) return fix;
    }
    return std::nullopt;
  }

  // Adds to `fix` the largest lower value of the option that gets far enough.
  [[nodiscard]] std::optional<Fix> lowered(Fix fix, const GivenOption& option,
                                           Progress wanted) const {
    const auto number = number_in(option, obstacle_.subject);
    if (!number) return std::nullopt;
    fix.push_back({option.name});
    const auto with = [&](Count value) -> const Fix& {
      fix.back().value = number->with(value);
      return fix;
    };
    Count good = 0;
    for (Count bad = number->value; bad - good > 1;) {
      const Count middle = good + (bad - good) / 2;
      (gets_past(with(middle), wanted) ? good : bad) = middle;
    }
    // Some values are refused for being no multiple of another.
    constexpr Count most_steps = 16;
    for (Count value = good; value > std::max<Count>(good - most_steps, 0); --value) {
      if (reaches(with(value), wanted)) return fix;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Fix> by_lowering_one(Progress wanted) const {
    for (const GivenOption* option : options_) {
      if (auto fix = lowered({}, *option, wanted)) return fix;
    }
    return std::nullopt;
  }

  [[nodiscard]] Fix raised(Fix fix) const {
    for (std::size_t left = fix.size() - 1; left > 0; --left) {
      const Fix others(fix.begin() + 1, fix.end());
      const GivenOption& option = *component_.find(fix.front().option);
      if (reaches(others, Progress::past_obstacle)) {
        fix = others;
      } else {
        fix = lowered(others, option, Progress::past_obstacle).value_or(fix);
      }
    }
    return fix;
  }

  // Sets the options to 1 in turn, until lowering the next is enough. Then it raises them again.
  [[nodiscard]] std::optional<Fix> by_lowering_several() const {
    Fix fix;
    for (const GivenOption* option : options_) {
      const auto number = number_in(*option, obstacle_.subject);
      if (!number || number->value <= 1) continue;
      if (auto enough = lowered(fix, *option, Progress::past_obstacle))
        return raised(*std::move(enough));
      fix.push_back({option->name, number->with(1)});
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Fix> by_dropping(Progress wanted) const {
    for (const GivenOption* option : options_) {
      Fix fix{{option->name, without_element(*option, obstacle_.subject)}};
      // These are refused in a job with no GPUs.
      if (!fix.front().value && obstacle_.check == Check::gres_kind && obstacle_.subject == "gpu") {
        for (const char* other : {"cpus-per-gpu", "mem-per-gpu", "ntasks-per-gpu"}) {
          if (other != option->name && component_.text(other)) fix.push_back({other});
        }
      }
      if (option->name != "partition" && reaches(fix, wanted)) return fix;
    }
    return std::nullopt;
  }

  const FitContext& context_;
  Component component_;
  const Prospect& before_;
  const Obstacle& obstacle_;
  std::vector<const GivenOption*> options_;  // Those of the job that bear on the obstacle.
};

}  // namespace

Remedies find_remedies(const FitContext& context, const Component& component,
                       const Prospect& prospect, const Obstacle& obstacle) {
  Remedies remedies;
  try {
    FixSearch search(context, component, prospect, obstacle);
    remedies.fix = search.best_fix();
    remedies.partition = search.other_partition();
  } catch (const NotKnown&) {
    // What has been found so far still holds.
  } catch (const OutOfTime&) {
    // The same.
  }
  // A job that another partition takes as it is should go there, and not lose a part of itself.
  const auto drops = [](const OptionValue& each) { return !each.value; };
  if (remedies.partition && std::ranges::any_of(remedies.fix, drops)) remedies.fix.clear();
  return remedies;
}

}  // namespace spolicy
