#include "parser/conflicts/consistency.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/conflicts/env_overrides.hpp"
#include "parser/model/release_differences.hpp"
#include "parser/options/option_queries.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/grammars.hpp"
#include "parser/values/hostlist.hpp"
#include "parser/values/numbers.hpp"
#include "parser/values/resources.hpp"

namespace spolicy {
namespace {

using Conflict = std::optional<std::string>;

// Whether the command accepts the list. It leaves some malformed ones for the controller to refuse.
bool is_host_list(std::string_view hosts, Release release) {
  const auto left_open = std::ranges::count(hosts, '[') - std::ranges::count(hosts, ']');
  if (left_open != 0) return left_open < 0 || by_release::host_list_takes_open_bracket(release);
  if (has_part(hosts, "[[")) return by_release::host_list_takes_double_bracket(release);
  return count_hosts(hosts) && !has_part(hosts, ",]");
}

struct ConsistencyChecks {
  const Component& component;
  Command command;
  Release release;
  const Environment& environment;

  [[nodiscard]] bool has(std::string_view name) const { return component.find(name) != nullptr; }
  [[nodiscard]] std::string_view text(std::string_view name) const {
    return component.text(name).value_or("");
  }
  [[nodiscard]] std::optional<Count> number(std::string_view name) const {
    return parse_integer(text(name));
  }
  [[nodiscard]] std::string invalid(std::string_view name) const {
    return invalid_value(*component.find(name)).reason;
  }

  [[nodiscard]] bool is_arbitrary() const {
    return starts_with_keyword(text("distribution"), {"arbitrary", "hostfile"});
  }
  // Whether --nodelist holds host names, and not a file's path or a part of the topology in braces.
  [[nodiscard]] bool lists_hosts() const {
    return has("nodelist") && text("nodelist").find_first_of("/{") == std::string_view::npos;
  }

  [[nodiscard]] Conflict check_gpus() const {
    if (has("ntasks-per-gpu") && has("ntasks-per-tres") &&
        number("ntasks-per-gpu") != number("ntasks-per-tres")) {
      return "--ntasks-per-gpu and --ntasks-per-tres differ";
    }
    if (has_part(lower_case(text("gres-flags")), "one-task-per-sharing") &&
        !tres_per_task_mentions(component, "shard") && !tres_per_task_mentions(component, "mps")) {
      return "--gres-flags=one-task-per-sharing needs a shared GRES in --tres-per-task";
    }
    return std::nullopt;
  }

  // `cpus` is the number of CPUs in --tres-per-task. A typed --cpus-per-task replaces it.
  [[nodiscard]] Conflict check_cpus_per_task(Count cpus) const {
    if (is_typed(component, "cpus-per-task")) return std::nullopt;
    if (cpus < 1) return invalid("tres-per-task");
    if (!has("cpus-per-task") || number("cpus-per-task") == cpus) return std::nullopt;
    return "the variables for --cpus-per-task and --tres-per-task differ";
  }

  // The two variables must agree. 24.05 and 24.11 compare one with --cpus-per-task, by mistake.
  [[nodiscard]] Conflict check_gpus_per_task() const {
    if (!by_release::gpus_per_task_variables_must_agree(release) || !has("gpus-per-task") ||
        is_typed(component, "gpus-per-task") || is_typed(component, "tres-per-task") ||
        !tres_per_task_has_same_gpus(component)) {
      return std::nullopt;
    }
    const auto asked = parse_tres(text("tres-per-task"), "gres", release);
    const std::string_view gpus = text("gpus-per-task");
    const auto other = !by_release::compares_gpus_with_cpus(release)
                           ? parse_integer(gpus.substr(gpus.find(':') + 1))
                           : number("cpus-per-task");
    if (asked.empty() || other == asked.front().count) return std::nullopt;
    return "the variables for --gpus-per-task and --tres-per-task are both set";
  }

  [[nodiscard]] Conflict check_tres_per_task() const {
    for (const auto element : split(text("tres-per-task"), ',')) {
      if (by_release::tres_per_task_checks_names(release) &&
          starts_with_keyword(element,
                              {"mem", "energy", "node", "billing", "fs", "vmem", "pages", "bb"})) {
        return fmt::format("--tres-per-task cannot count {}", element);
      }
      if (Cursor cpus{element}; cpus.skip_keyword(
              {"cpu:", by_release::tres_per_task_uses_equals(release) ? "cpu=" : "cpu:"})) {
        if (auto conflict = check_cpus_per_task(leading_number(cpus.rest).number.value_or(0)))
          return conflict;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Count> threads_per_core() const {
    if (!has("extra-node-info") || is_later(component, "threads-per-core", "extra-node-info")) {
      return number("threads-per-core");
    }
    Cursor levels{text("extra-node-info")};
    levels.take_field(":");
    levels.take_field(":");
    const auto [threads, rest] = leading_number(levels.rest);
    return starts_with_keyword(rest, {"k", "m"}) ? std::nullopt : threads;
  }

  [[nodiscard]] Conflict check_binding() const {
    const bool hinted = hint_applies(component, release);
    if (hinted && !is_hint(text("hint"))) return invalid("hint");
    if (has("cpu-bind") && !is_cpu_bind(text("cpu-bind"))) return invalid("cpu-bind");
    const bool unchecked = command == Command::salloc && environment.get("SLURM_NTASKS_PER_CORE");
    if (const auto threads = threads_per_core(); by_release::checks_tasks_per_core(release) &&
                                                 !unchecked && threads &&
                                                 number("ntasks-per-core") > threads) {
      return "--ntasks-per-core is above --threads-per-core";
    }
    return std::nullopt;
  }

  [[nodiscard]] Conflict check_nodes() const {
    const auto range = parse_node_range(text("nodes"));
    // srun drops the surplus hosts instead of refusing, and --nodes=2-0 has no upper bound.
    if (!by_release::chooses_among_listed_hosts(release) &&
        (command != Command::srun || is_arbitrary()) && range && range->most > 0 &&
        !text("nodes").ends_with("-0") && lists_hosts() &&
        count_hosts(text("nodelist")) > range->most) {
      return "--nodelist names more hosts than --nodes allows";
    }
    if (by_release::arbitrary_excludes_nodes(release) && is_arbitrary() &&
        is_typed(component, "nodes") && !has("interactive")) {
      return "--distribution=arbitrary and --nodes exclude each other";
    }
    const Count segment = number("segment").value_or(0);
    if (by_release::checks_segment(release) && range && segment > 0) {
      const bool listed = text("nodes").find_first_of(",:") != std::string_view::npos;
      const Count count = listed ? range->most : range->least;
      if (count > segment && count % segment != 0) return "--segment does not divide --nodes";
    }
    return std::nullopt;
  }

  // Returns nothing if the distribution is not "plane", and 0 for "plane" without a valid size.
  [[nodiscard]] std::optional<Count> plane_size(std::string_view distribution) const {
    Cursor method{distribution};
    if (!method.skip_keyword({"plane"})) return std::nullopt;
    method.take_field("=");
    const auto size = method.done() ? environment.get("SLURM_DIST_PLANESIZE") : method.rest;
    return std::max<Count>(parse_integer(size.value_or("")).value_or(0), 0);
  }

  [[nodiscard]] Conflict check_plane() const {
    for (const GivenOption& each : component.occurrences) {
      if (each.name == "distribution" && plane_size(*each.text) == 0)
        return "--distribution=plane needs a size";
    }
    const auto size = plane_size(text("distribution"));
    const auto range = parse_node_range(text("nodes"));
    if (command == Command::srun || !size || !range) return std::nullopt;
    // Before 23.02, Slurm derives the number of tasks from --ntasks-per-node before this check.
    const bool derived = by_release::every_command_counts_tasks(release) &&
                         (command == Command::salloc || range->least == range->most);
    const auto per_node = derived ? number("ntasks-per-node") : std::nullopt;
    const Count tasks = number("ntasks").value_or(per_node ? *per_node * range->least : 1);
    if ((range->least - 1) * *size < tasks) return std::nullopt;
    return "there are too few tasks for --distribution=plane";
  }

  [[nodiscard]] Conflict check_step_only_options() const {
    if (command != Command::srun || (!has("async") && !has("parsable"))) return std::nullopt;
    return "--async and --parsable are for a step inside a job";
  }

  [[nodiscard]] Conflict check_after_hook() const {
    if (lists_hosts() && !is_host_list(text("nodelist"), release)) return invalid("nodelist");
    if (is_arbitrary() && !has("nodelist") && !has("nodefile") && !has("interactive") &&
        !environment.get("SLURM_HOSTFILE")) {
      return "--distribution=arbitrary needs a --nodelist";
    }
    if (!has("get-user-env") && !are_rlimits(text("propagate"))) return invalid("propagate");
    if (has("relative") && !has("test-only")) return "--relative is for a step inside a job";
    return std::nullopt;
  }
};

}  // namespace

std::optional<std::string> find_conflict(const Component& component, Command command,
                                         Release release, const Environment& environment) {
  const ConsistencyChecks checks{component, command, release, environment};
  for (const auto check :
       {&ConsistencyChecks::check_gpus, &ConsistencyChecks::check_gpus_per_task,
        &ConsistencyChecks::check_tres_per_task, &ConsistencyChecks::check_binding,
        &ConsistencyChecks::check_nodes, &ConsistencyChecks::check_plane,
        &ConsistencyChecks::check_step_only_options}) {
    if (auto conflict = (checks.*check)()) return conflict;
  }
  return std::nullopt;
}

std::optional<std::string> find_late_conflict(const Component& component, Command command,
                                              Release release, const Environment& environment) {
  return ConsistencyChecks{component, command, release, environment}.check_after_hook();
}

// From 23.11, Slurm exports --cpus-per-task as SLURM_TRES_PER_TASK too. Before that, srun asks for
// a job with too few CPUs for its own step.
bool steps_are_refused(const Component& component, Release release) {
  const auto has = [&](std::string_view name) { return component.find(name) != nullptr; };
  return by_release::tasks_per_gpu_breaks_steps(release) && has("cpus-per-task") &&
         (has("ntasks-per-gpu") || has("ntasks-per-tres"));
}

}  // namespace spolicy
