// Writes a change to a queued job as the arguments of `scontrol update`.
#pragma once

#include <optional>
#include <vector>

#include "spank/job_desc/encode.hpp"
#include "spank/policy/model/value.hpp"

namespace spolicy {

// The fields that an update must set, to make the one job into the other. Nothing if no update does
// that reliably: Slurm keeps the GRES that a job had, for example.
std::optional<std::vector<SentField>> fields_to_update(const SentJob& before, const SentJob& after);

// Such as "TimeLimit=01:00:00", quoted for a shell. The fields are from fields_to_update().
List scontrol_words(const std::vector<SentField>& fields);

}  // namespace spolicy
