// Turns TOML into a Policy.
#pragma once

#include <cstdint>
#include <vector>

#include "parser/model/release.hpp"
#include "spank/policy/facts/policy_cache.hpp"
#include "spank/policy/model/policy.hpp"
#include "spank/policy/model/referenced_file.hpp"

namespace spolicy {

// The gates do not read [[test]] tables, so that a mistake in one cannot affect a job.
enum class WithTests : std::uint8_t { no, yes };

// A Slurm command reads site.lua only for a job that needs it. So the plugin leaves this step out,
// and calls add_indirect_facts() itself if it must.
enum class WithIndirectFacts : std::uint8_t { no, yes };

// Never fails: what is wrong is in Policy::errors. `read` is kept, for list files and site.lua.
Policy parse_policy(std::vector<PolicyFile> files, Release release, const FileReader& read,
                    WithTests with_tests, WithIndirectFacts with_indirect = WithIndirectFacts::yes);

// A bad row of a table's file harms only the jobs that need it, so the controller goes on with it.
enum class WithBadRows : std::uint8_t { no, yes };

// The errors in regular expressions, Lua, and list and table files. A command finds these only when
// a job needs that part of the policy.
std::vector<Diagnostic> deferred_errors(const Policy& policy, PolicyCache& cache,
                                        WithBadRows with_bad_rows = WithBadRows::yes);

// What is valid and probably not meant. `gate_runs` says whether the controller's gate would run a
// rule.
std::vector<Diagnostic> policy_warnings(const Policy& policy, PolicyCache& cache, Release release,
                                        const std::function<bool(const Rule&)>& gate_runs = {});

}  // namespace spolicy
