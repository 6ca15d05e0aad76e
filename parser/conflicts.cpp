#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "parser/cursor.hpp"
#include "parser/grammars.hpp"
#include "parser/hostlist.hpp"
#include "parser/option_table.hpp"
#include "parser/values.hpp"
#include "parser/verify.hpp"

namespace spolicy {
namespace {

// When two options count as given together.
enum class Together : std::uint8_t { anywhere, both_typed, same_source };

struct Exclusion {
  std::string_view one;
  std::string_view other;
  Together together;
  Availability availability = in::all;
};

constexpr auto exclusions = std::to_array<Exclusion>({
    {"mem", "mem-per-cpu", Together::anywhere},
    {"mem", "mem-per-gpu", Together::anywhere},
    {"mem-per-cpu", "mem-per-gpu", Together::anywhere},
    {"ntasks-per-gpu", "gpus-per-task", Together::anywhere},
    {"ntasks-per-gpu", "gpus-per-socket", Together::anywhere},
    {"ntasks-per-gpu", "ntasks-per-node", Together::anywhere},
    {"ntasks-per-tres", "gpus-per-task", Together::anywhere},
    {"ntasks-per-tres", "gpus-per-socket", Together::anywhere},
    {"ntasks-per-tres", "ntasks-per-node", Together::anywhere},
    {"core-spec", "thread-spec", Together::same_source},
    {"quiet", "verbose", Together::anywhere},
    {"bb", "bbf", Together::anywhere},
    {"exclusive", "oversubscribe", Together::both_typed, in::all.since(v23_02)},
    {"cpus-per-task", "cpus-per-gpu", Together::same_source, in::all.since(v23_11)},
    {"exact", "whole", Together::anywhere, in::srun},
    {"exclusive", "overlap", Together::both_typed, in::srun},
    {"relative", "exclude", Together::anywhere, in::srun},
    {"relative", "nodelist", Together::anywhere, in::srun},
    {"pty", "error", Together::anywhere, in::srun},
    {"pty", "input", Together::anywhere, in::srun},
    {"pty", "output", Together::anywhere, in::srun},
});

using Conflict = std::optional<std::string>;

std::string exclusion_text(std::string_view one, std::string_view other) {
  return fmt::format("--{} and --{} exclude each other", one, other);
}

struct Verifier {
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
  [[nodiscard]] bool given(std::string_view one, std::string_view other, Together together) const {
    if (!has(one) || !has(other)) return false;
    if (together == Together::anywhere) return true;
    const bool typed = is_typed(component, one);
    return typed == is_typed(component, other) && (typed || together == Together::same_source);
  }

  [[nodiscard]] bool arbitrary() const {
    return starts_with_keyword(text("distribution"), {"arbitrary", "hostfile"});
  }
  // Not a file's name, and not a part of the topology.
  [[nodiscard]] bool lists_hosts() const {
    return has("nodelist") && text("nodelist").find_first_of("/{") == std::string_view::npos;
  }

  [[nodiscard]] Conflict excluded_pair() const {
    for (const auto& [one, other, together, availability] : exclusions) {
      if (availability.holds(command, release) && given(one, other, together)) {
        return exclusion_text(one, other);
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] Conflict gpus() const {
    if (has("ntasks-per-gpu") && has("ntasks-per-tres") &&
        number("ntasks-per-gpu") != number("ntasks-per-tres")) {
      return "--ntasks-per-gpu and --ntasks-per-tres differ";
    }
    const auto is_gpu = [](std::string_view element) {
      return element.starts_with("gpu") || has_part(element, "gres/gpu");
    };
    if (release >= v26_05 && has("gpus-per-node") &&
        std::ranges::any_of(split(text("gres"), ','), is_gpu)) {
      return exclusion_text("gpus-per-node", "gres=gpu");
    }
    if (has_part(lower_case(text("gres-flags")), "one-task-per-sharing") &&
        !counts_per_task(component, "shard") && !counts_per_task(component, "mps")) {
      return "--gres-flags=one-task-per-sharing needs a shared GRES in --tres-per-task";
    }
    return std::nullopt;
  }

  [[nodiscard]] Conflict tres_per_task() const {
    const auto together = release < v23_11 ? Together::anywhere : Together::both_typed;
    const bool cpus = counts_per_task(component, release < v24_05 ? "cpu:" : "cpu");
    if (cpus && given("tres-per-task", "cpus-per-task", together)) {
      return exclusion_text("tres-per-task=cpu", "cpus-per-task");
    }
    if (cpus && release >= v23_11 &&
        given("tres-per-task", "cpus-per-gpu", Together::same_source)) {
      return exclusion_text("tres-per-task=cpu", "cpus-per-gpu");
    }
    // Slurm looks for the type that --gpus-per-task names, if it names one.
    const auto gpus = text("gpus-per-task");
    const auto type = has_part(gpus, ":") ? ":" + lower_case(Cursor{gpus}.take_field(":")) : "";
    if (given("tres-per-task", "gpus-per-task", together) &&
        (counts_per_task(component, "gres/gpu" + type) ||
         counts_per_task(component, "gres:gpu" + type))) {
      return exclusion_text("tres-per-task=gres/gpu", "gpus-per-task");
    }
    for (const auto element : split(text("tres-per-task"), ',')) {
      if (release >= v23_11 && starts_with_keyword(element, {"mem", "energy", "node", "billing",
                                                             "fs", "vmem", "pages", "bb"})) {
        return fmt::format("--tres-per-task cannot count {}", element);
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] Conflict binding() const {
    const bool hinted = hint_applies(component, release);
    if (hinted && !is_hint(text("hint")))
      return fmt::format("\"{}\" is not a valid --hint", text("hint"));
    if (has("cpu-bind") && !is_cpu_bind(text("cpu-bind"))) {
      return fmt::format("\"{}\" is not a valid --cpu-bind", text("cpu-bind"));
    }
    const bool unchecked = command == Command::salloc && environment.get("SLURM_NTASKS_PER_CORE");
    if (release >= v23_02 && !unchecked && has("threads-per-core") && !has("extra-node-info") &&
        number("ntasks-per-core") > number("threads-per-core")) {
      return "--ntasks-per-core is above --threads-per-core";
    }
    return std::nullopt;
  }

  [[nodiscard]] Conflict nodes() const {
    const auto range = parse_node_range(text("nodes"));
    // srun drops the hosts that are too many, and "2-0" has no upper bound.
    if (release < v23_02 && (command != Command::srun || arbitrary()) && range && range->most > 0 &&
        !text("nodes").ends_with("-0") && lists_hosts() &&
        count_hosts(text("nodelist")) > range->most) {
      return "--nodelist names more hosts than --nodes allows";
    }
    if (release >= v23_11 && arbitrary() && is_typed(component, "nodes") && !has("interactive")) {
      return exclusion_text("distribution=arbitrary", "nodes");
    }
    const Count segment = number("segment").value_or(0);
    if (release >= v26_05 && range && segment > 0) {
      const bool listed = text("nodes").find_first_of(",:") != std::string_view::npos;
      const Count count = listed ? range->most : range->least;
      if (count > segment && count % segment != 0) return "--segment does not divide --nodes";
    }
    return std::nullopt;
  }

  // Nothing for another method, and 0 for a plane without a size.
  [[nodiscard]] std::optional<Count> plane_size(std::string_view distribution) const {
    Cursor method{distribution};
    if (!method.skip_keyword({"plane"})) return std::nullopt;
    method.take_field("=");
    const auto size = method.done() ? environment.get("SLURM_DIST_PLANESIZE") : method.rest;
    return std::max<Count>(parse_integer(size.value_or("")).value_or(0), 0);
  }

  [[nodiscard]] Conflict plane() const {
    for (const Given& each : component.occurrences) {
      if (each.name == "distribution" && plane_size(*each.text) == 0)
        return "--distribution=plane needs a size";
    }
    const auto size = plane_size(text("distribution"));
    const auto range = parse_node_range(text("nodes"));
    if (command == Command::srun || !size || !range) return std::nullopt;
    // Before 23.02, --ntasks-per-node has given the number of tasks by now.
    const bool derived =
        release < v23_02 && (command == Command::salloc || range->least == range->most);
    const auto per_node = derived ? number("ntasks-per-node") : std::nullopt;
    const Count tasks = number("ntasks").value_or(per_node ? *per_node * range->least : 1);
    if ((range->least - 1) * *size < tasks) return std::nullopt;
    return "there are too few tasks for --distribution=plane";
  }

  [[nodiscard]] Conflict step_only() const {
    if (command != Command::srun || (!has("async") && !has("parsable"))) return std::nullopt;
    return "--async and --parsable are for a step inside a job";
  }

  [[nodiscard]] Conflict late() const {
    if (lists_hosts() && !count_hosts(text("nodelist"))) return "--nodelist is not a list of hosts";
    if (arbitrary() && !has("nodelist") && !has("nodefile") && !has("interactive") &&
        !environment.get("SLURM_HOSTFILE")) {
      return "--distribution=arbitrary needs a --nodelist";
    }
    if (has("relative") && !has("test-only")) return "--relative is for a step inside a job";
    return std::nullopt;
  }
};

}  // namespace

std::optional<std::string> find_conflict(const Component& component, Command command,
                                         Release release, const Environment& environment) {
  const Verifier verifier{component, command, release, environment};
  for (const auto check :
       {&Verifier::excluded_pair, &Verifier::gpus, &Verifier::tres_per_task, &Verifier::binding,
        &Verifier::nodes, &Verifier::plane, &Verifier::step_only}) {
    if (auto conflict = (verifier.*check)()) return conflict;
  }
  return std::nullopt;
}

std::optional<std::string> find_late_conflict(const Component& component, Command command,
                                              Release release, const Environment& environment) {
  return Verifier{component, command, release, environment}.late();
}

}  // namespace spolicy
