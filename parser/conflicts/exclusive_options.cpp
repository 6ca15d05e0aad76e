#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "parser/conflicts/conflicts.hpp"
#include "parser/options/option_table.hpp"
#include "parser/values/cursor.hpp"

namespace spolicy {
namespace {

// When two options count as given together.
enum class Together : std::uint8_t { anywhere, both_typed, same_source };

struct Exclusion {
  std::string_view one;
  std::string_view other;
  Together together;
  Availability availability = in::all;
  bool (*applies)(const Component&) = nullptr;  // For a pair that depends on a value.
};

// Before 24.05, Slurm knows only the spelling with a colon.
bool counts_cpus_after_colon(const Component& component) {
  return counts_per_task(component, "cpu:");
}

bool counts_cpus(const Component& component) { return counts_per_task(component, "cpu"); }

bool is_typed_or_counts_gpus(const Component& component) {
  return is_typed(component, "tres-per-task") || counts_per_task(component, "gres/gpu");
}

bool gres_names_gpus(const Component& component) {
  return std::ranges::any_of(split(component.text("gres").value_or(""), ','), [](auto element) {
    return element.starts_with("gpu") || has_part(element, "gres/gpu");
  });
}

bool has_burst_buffer(const Component& component) { return component.text("bb").has_value(); }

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
    {"ntasks-per-gpu", "tres-per-task", Together::anywhere, in::all.before(v25_05)},
    {"ntasks-per-gpu", "tres-per-task", Together::anywhere, in::all, is_typed_or_counts_gpus},
    {"ntasks-per-tres", "tres-per-task", Together::anywhere, in::all.before(v25_05)},
    {"ntasks-per-tres", "tres-per-task", Together::anywhere, in::all, is_typed_or_counts_gpus},
    {"core-spec", "thread-spec", Together::same_source},
    {"quiet", "verbose", Together::anywhere},
    {"bb", "bbf", Together::anywhere, in::all, has_burst_buffer},
    {"exclusive", "oversubscribe", Together::both_typed, in::all.since(v23_02)},
    {"cpus-per-task", "cpus-per-gpu", Together::same_source, in::all.since(v23_11)},
    {"tres-per-task", "cpus-per-task", Together::anywhere, in::all.before(v23_11),
     counts_cpus_after_colon},
    {"tres-per-task", "cpus-per-task", Together::both_typed, in::all.before(v24_05),
     counts_cpus_after_colon},
    {"tres-per-task", "cpus-per-task", Together::both_typed, in::all.since(v24_05), counts_cpus},
    {"tres-per-task", "cpus-per-gpu", Together::same_source, in::all.since(v23_11),
     counts_cpus_after_colon},
    {"tres-per-task", "cpus-per-gpu", Together::same_source, in::all.since(v24_05), counts_cpus},
    {"tres-per-task", "gpus-per-task", Together::both_typed, in::all, counts_the_same_gpus},
    {"gres", "gpus-per-node", Together::anywhere, in::all.since(v26_05), gres_names_gpus},
    {"exact", "whole", Together::anywhere, in::srun},
    {"exclusive", "overlap", Together::both_typed, in::srun},
    {"relative", "exclude", Together::anywhere, in::srun},
    {"relative", "nodelist", Together::anywhere, in::srun},
    {"pty", "error", Together::anywhere, in::srun},
    {"pty", "input", Together::anywhere, in::srun},
    {"pty", "output", Together::anywhere, in::srun},
});

bool are_together(const Exclusion& pair, const Component& component) {
  if (component.find(pair.one) == nullptr || component.find(pair.other) == nullptr) return false;
  if (pair.together == Together::anywhere) return true;
  const bool typed = is_typed(component, pair.one);
  return typed == is_typed(component, pair.other) &&
         (typed || pair.together == Together::same_source);
}

}  // namespace

std::optional<std::string> find_exclusion(const Component& component, Command command,
                                          Release release) {
  for (const Exclusion& pair : exclusions) {
    if (!pair.availability.holds(command, release) || !are_together(pair, component)) continue;
    if (pair.applies != nullptr && !pair.applies(component)) continue;
    return fmt::format("--{} and --{} exclude each other", pair.one, pair.other);
  }
  return std::nullopt;
}

}  // namespace spolicy
