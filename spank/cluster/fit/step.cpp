#include "spank/cluster/fit/step.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "parser/values/arithmetic.hpp"
#include "parser/values/hostlist.hpp"
#include "parser/values/quoting.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/fit/wording.hpp"
#include "spank/cluster/request/amounts.hpp"

namespace spolicy {
namespace {

// What the nodes that a step can have hold of one resource.
struct Supply {
  Count on_a_node = 0;  // The most.
  Count in_all = 0;
};

class StepFit {
 public:
  StepFit(const Component& step, Release release, const Allocation& allocation)
      : step_(step), allocation_(allocation), asked_(amounts_of(step, release)) {
    check_nodes();
    if (!found.empty()) return;
    check_cpus();
    check_memory();
    for (const std::string_view option : split(GRES_OPTIONS, ' ')) {
      const auto text = step.text(option);
      if (!text) continue;
      for (const Resource& each : gres_in_option(option, *text, release))
        check_gres(std::string(option), each);
    }
  }

  std::vector<Obstacle> found;

 private:
  // `most` is the largest value of the option that the job has room for.
  void add(Check check, const std::string& asks, const std::string& has, const std::string& option,
           std::optional<std::string> most = std::nullopt) {
    found.push_back(
        {check,
         {},
         fmt::format("the step asks for {}, and job {} has {}", asks, allocation_.job, has),
         option});
    if (most) found.back().suggestions = {{change_to(option, std::move(most))}};
  }

  static std::optional<std::string> if_positive(Count count, std::string_view before = {}) {
    return count > 0 ? std::optional(fmt::format("{}{}", before, count)) : std::nullopt;
  }

  [[nodiscard]] Supply supply(const std::function<Count(const AllocatedNode&)>& count_on) const {
    std::vector<Count> counts;
    counts.reserve(usable_.size());
    for (const AllocatedNode* node : usable_) counts.push_back(count_on(*node));
    std::ranges::sort(counts, std::greater());
    counts.resize(static_cast<std::size_t>(most_nodes_));
    return {counts.front(),
            std::accumulate(counts.begin(), counts.end(), Count{0}, saturating_sum)};
  }

  [[nodiscard]] std::string on_a_node(const std::string& amount) const {
    return allocation_.nodes.size() == 1 ? amount : "at most " + amount + " on a node";
  }

  [[nodiscard]] std::string in_all(const std::string& amount) const {
    if (most_nodes_ == std::ssize(allocation_.nodes)) return amount;
    return fmt::format("{} on the {} that the step can use", amount, count_of(most_nodes_, "node"));
  }

  void check_nodes() {
    const auto list = [this](std::string_view option) {
      const std::string_view text = step_.text(option).value_or("");
      return names_only_hosts(text) ? text : "";
    };
    Names names;
    for (const AllocatedNode& node : allocation_.nodes) {
      names.push_back(node.name);
      if (!contains_host(list("exclude"), node.name)) usable_.push_back(&node);
    }
    const std::string all = count_of(std::ssize(names), "node") + ": " + names_listed(names);
    for_each_host(list("nodelist"), [&](const std::string& host) {
      if (std::ranges::find(names, host) != names.end()) return true;
      add(Check::hosts, "the node " + quoted_name(host), all, "nodelist");
      return false;
    });
    most_nodes_ = std::ssize(usable_);
    const Count least = asked_.nodes ? asked_.nodes->least : 1;
    if (least > most_nodes_) {
      const bool excludes = usable_.size() < names.size();
      add(Check::node_count, count_of(least, "node") + (excludes ? " outside --exclude" : ""), all,
          usable_.empty() ? "exclude" : "nodes", if_positive(most_nodes_));
    }
    if (asked_.nodes)
      most_nodes_ = std::clamp<Count>(asked_.nodes->most, 1, std::max<Count>(most_nodes_, 1));
  }

  void check_cpus() {
    if (asked_.overcommit) return;
    const Count size = asked_.task_size().value_or(1);
    const Supply cpus = supply([](auto& node) { return node.cpus; });
    const Supply tasks = supply([size](auto& node) { return node.cpus / size; });
    const auto most = [this](Count count) {
      const bool is_sure =
          !allocation_.limits_threads && !asked_.topology.back() && !step_.text("hint");
      return is_sure ? if_positive(count) : std::nullopt;
    };
    const auto tasks_text = [size](Count count) {
      return count_of(count, "task") + (size > 1 ? fmt::format(" of {} CPUs", size) : "");
    };
    const std::string on_node = on_a_node(count_of(cpus.on_a_node, "CPU"));
    if (tasks.on_a_node == 0) {
      add(Check::cpus_on_node, count_of(size, "CPU") + " for each task", on_node, "cpus-per-task",
          most(cpus.on_a_node));
    } else if (asked_.tasks > tasks.in_all) {
      // A step often inherits its number of tasks, and then the size of a task is what to mend.
      const bool is_inherited =
          step_.find("ntasks")->origin.kind == Origin::Kind::environment && size > 1;
      add(Check::cpus_in_job, tasks_text(*asked_.tasks), in_all(count_of(cpus.in_all, "CPU")),
          is_inherited ? "cpus-per-task" : "ntasks",
          most(is_inherited ? cpus.in_all / *asked_.tasks : tasks.in_all));
    } else if (!asked_.tasks && asked_.tasks_per_node > tasks.on_a_node) {
      add(Check::cpus_on_node, tasks_text(*asked_.tasks_per_node) + " on each node", on_node,
          "ntasks-per-node", most(tasks.on_a_node));
    }
  }

  void check_memory() {
    if (!std::ranges::all_of(usable_, [](auto* node) { return node->memory.has_value(); })) return;
    const auto check = [this](const std::string& option, std::optional<Mebibytes> size,
                              std::string_view unit, auto units_on) {
      const Count most = supply([&](auto& node) {
                           return node.memory.value().count / std::max<Count>(units_on(node), 1);
                         }).on_a_node;
      if (!size || size->unlimited || size->count <= most) return;
      const std::string most_text = to_text(Mebibytes::of(most));
      add(Check::memory_on_node, fmt::format("{} of memory for each {}", to_text(*size), unit),
          option == "mem" ? on_a_node(most_text) : fmt::format("{} for each", most_text), option,
          most > 0 ? std::optional(most_text) : std::nullopt);
    };
    check("mem", asked_.mem_per_node, "node", [](auto&) { return 1; });
    check("mem-per-cpu", asked_.mem_per_cpu, "CPU", [](auto& node) { return node.cpus; });
    check("mem-per-gpu", asked_.mem_per_gpu, "GPU",
          [](auto& node) { return node.count_of("gpu", std::nullopt); });
  }

  void check_gres(const std::string& option, const Resource& asked) {
    const Supply has = supply([&](auto& node) { return node.count_of(asked.name, asked.type); });
    const auto text = [&](Count count) { return gres_count_text(count, asked.name, asked.type); };
    // The fix replaces the whole value, so it must have only this element.
    const auto most = [&](Count count) {
      const std::string_view whole = step_.text(option).value_or("");
      if (whole.find(',') != std::string_view::npos) return std::optional<std::string>();
      return if_positive(count, whole.substr(0, whole.find_last_of(":=") + 1));
    };
    const bool is_per_task = option.ends_with("-task");
    const Count tasks = is_per_task ? asked_.tasks.value_or(1) : 1;
    if (asked.count > 0 && has.in_all == 0) {
      Names others;
      for (const Resource& each : usable_.front()->gres) {
        if (each.name == asked.name)
          others.push_back(gres_count_text(each.count, each.name, each.type));
      }
      add(Check::gres_kind, text(asked.count),
          others.empty() ? "none" : "only " + names_listed(others), option);
    } else if (option == "gpus" || tasks > 1) {
      if (saturating_product(asked.count, tasks) <= has.in_all) return;
      add(Check::gres_in_job,
          text(asked.count) + (tasks > 1 ? fmt::format(" for each of {} tasks", tasks) : ""),
          in_all(text(has.in_all)), option, most(has.in_all / tasks));
    } else if (asked.count > has.on_a_node) {
      add(Check::gres_on_node, text(asked.count), on_a_node(text(has.on_a_node)), option,
          most(has.on_a_node));
    }
  }

  const Component& step_;
  const Allocation& allocation_;
  Amounts asked_;
  std::vector<const AllocatedNode*> usable_;
  Count most_nodes_ = 0;
};

}  // namespace

Count AllocatedNode::count_of(std::string_view resource,
                              const std::optional<std::string>& type) const {
  Count count = 0;
  for (const Resource& each : gres) {
    if (each.name == resource && (!type || each.type == type)) count += each.count;
  }
  return count;
}

std::optional<Cause> why_step_was_refused(const Component& step, Release release,
                                          const Allocation& allocation,
                                          const std::function<bool(Check)>& matches) {
  const StepFit fit(step, release, allocation);
  const auto obstacle = std::ranges::find_if(fit.found, matches, &Obstacle::check);
  if (obstacle == fit.found.end()) return std::nullopt;
  Cause cause{obstacle->message, "A step can use only what its job has, so ask for it in the job."};
  if (const GivenOption* given = step.find(obstacle->options)) cause.origin = given->origin;
  for (const Fix& fix : obstacle->suggestions) {
    const OptionChange& change = fix.front();
    Component fixed{step.options};
    fixed.set({change.option, change.value});
    if (!StepFit(fixed, release, allocation).found.empty()) continue;
    cause.hint = fmt::format("Use {} for the step, or ask for more in the job.",
                             long_form(change.option, change.value));
  }
  return cause;
}

}  // namespace spolicy
