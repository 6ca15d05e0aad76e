// Cases where one option makes Slurm ignore another, usually one that came from the environment.
#pragma once

#include "parser/model/submission.hpp"

namespace spolicy {

// Drops each option from the environment that a typed option overrides. For example,
// --mem-per-cpu overrides $SBATCH_MEM_PER_NODE.
void drop_overridden_variables(Component& component, Release release);

// Whether `option`, which was set last, makes Slurm ignore another of the component's options or a
// part of one. For example, --threads-per-core does so to --hint.
bool overrides_another_option(const Component& component, std::string_view option, Release release);

// Whether there is a --hint and Slurm follows it. Slurm ignores it beside a more exact option, such
// as --threads-per-core.
bool hint_applies(const Component& component, Release release);

// What Slurm refuses although a typed option would override one of the variables.
std::optional<std::string> find_conflict_before_overrides(const Component& component,
                                                          Release release);

}  // namespace spolicy
