// What a job may use in all, what it is called and where it writes, for the table of facts.
#pragma once

#include <optional>

#include "spank/policy/facts/job.hpp"

namespace spolicy {

// `count` of something, for the job's whole time and for every task of its array.
std::optional<Value> hours_of(Job& job, Count count);

std::optional<Value> read_partition_count(Job& job);
std::optional<Value> read_workdir(Job& job);
std::optional<Value> read_name(Job& job);
std::optional<Value> read_output_path(Job& job);
std::optional<Value> read_error_path(Job& job);

}  // namespace spolicy
