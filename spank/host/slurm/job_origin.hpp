// The command line and the script that a queued job came from. These throw MissingSymbol.
#pragma once

#include <slurm/slurm.h>

#include <cstdint>
#include <ctime>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace spolicy {

// `id` is that of the whole array or heterogeneous job.
std::optional<std::string> load_batch_script(void* libslurm, std::uint32_t id);

// Null before Slurm 25.11, where only slurmdbd has it.
const char* listed_submit_line(const slurm_job_info_t& job);

struct StoredLine {
  std::time_t submitted = 0;  // It tells the job from an older one with the same id.
  std::string line;
};

using StoredLines = std::map<std::uint32_t, StoredLine>;

// It has an entry for each id, which is empty until slurmdbd has the job, a few seconds after its
// submission. One request takes 40 ms on older releases. Throws LookUpFailed.
StoredLines load_submit_lines(void* libslurm, const std::set<std::uint32_t>& ids);

}  // namespace spolicy
