// Turns TOML into a Policy.
#pragma once

#include <cstdint>
#include <vector>

#include "parser/model/release.hpp"
#include "spank/policy/model/policy.hpp"
#include "spank/policy/model/referenced_file.hpp"

namespace spolicy {

// The gates leave [[test]] tables unread: a slip in one must not touch a job.
enum class WithTests : std::uint8_t { no, yes };

// Never fails: what is wrong is in Policy::errors. `read` is kept, for list files and site.lua.
Policy parse_policy(std::vector<PolicyFile> files, Release release, const FileReader& read,
                    WithTests with_tests);

// The errors that a gate meets only when a job reaches them: in regular expressions, in Lua, and
// in list files.
std::vector<Diagnostic> deferred_errors(const Policy& policy);

// What is valid and probably not meant.
std::vector<Diagnostic> doubts(const Policy& policy, Release release);

}  // namespace spolicy
