// Reads a policy from disk.
#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "spank/policy/load/load.hpp"

namespace spolicy {

inline constexpr std::size_t largest_policy = std::size_t{4} << 20;

// Whether slurmd or sackd keeps the controller's files in this folder, which ends in a slash.
bool leads_to_configless_cache(const std::string& folder);

// The policy's default folder: that of slurm.conf, or /etc/slurm if Slurm has fetched slurm.conf
// from the controller. The result is empty or ends in a slash.
std::string policy_folder(std::string_view slurm_conf);

// Fails for a file of more bytes than `limit`. It never blocks on a FIFO.
FileText read_up_to(const std::string& path, std::size_t limit);
// The same, with the limit on list files.
FileText read_regular_file(const std::string& path);

// `path` itself, or the *.toml files in that folder in name order.
using PolicyPaths = std::variant<std::vector<std::string>, Failure>;
PolicyPaths policy_paths(const std::string& path);

// Never fails: a file that cannot be read is one of Policy::errors.
Policy load_policy(const std::string& path, WithTests with_tests = WithTests::no,
                   WithIndirectFacts with_indirect = WithIndirectFacts::yes);
// The same, from the text that the readers give for `paths` and for the files that those name.
Policy load_policy(const std::string& path, const PolicyPaths& paths, const FileReader& read_own,
                   const FileReader& read_named, WithTests with_tests = WithTests::no,
                   WithIndirectFacts with_indirect = WithIndirectFacts::yes);

}  // namespace spolicy
