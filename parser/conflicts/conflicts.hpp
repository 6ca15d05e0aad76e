// What Slurm does with a component's options once it has read them all.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "parser/model/environment.hpp"
#include "parser/model/submission.hpp"

namespace spolicy {

// Drops the options from the environment that a typed one cancels, such as $SBATCH_MEM_PER_NODE
// beside --mem-per-cpu.
void cancel_variables(Component& component, Release release);

// Two options that the command refuses to take together.
std::optional<std::string> find_exclusion(const Component& component, Command command,
                                          Release release);
// Any other reason for which it refuses the component.
std::optional<std::string> find_conflict(const Component& component, Command command,
                                         Release release, const Environment& environment);

// The same for what the command refuses only as it builds the request, after the post-option hook.
std::optional<std::string> find_late_conflict(const Component& component, Command command,
                                              Release release, const Environment& environment);

// On the command line or in a directive, as against in the environment.
bool is_typed(const Component& component, std::string_view name);
// Whether both are there, and `one` was set after `other`.
bool is_later(const Component& component, std::string_view one, std::string_view other);
// Whether --tres-per-task mentions the resource. Slurm only searches its text.
bool counts_per_task(const Component& component, std::string_view resource);
// Whether it mentions GPUs of the type that --gpus-per-task names, or any if that names none.
bool counts_the_same_gpus(const Component& component);
// Slurm ignores a --hint beside an option that says the same more exactly.
bool hint_applies(const Component& component, Release release);

}  // namespace spolicy
