// The job_desc that a job_submit.lua gets for a command line.
#pragma once

#include <ctime>

#include "parser/model/submission.hpp"
#include "spank/cli/filter/lua_value.hpp"

namespace spolicy {

// Fills in what follows from the options, and not what depends on the user or the cluster.
// `folder` is where it was typed.
FilterJob filter_job_for(const Submission& submission, const Component& component,
                         const std::string& folder);

// The same for an `scontrol update` of one option.
FilterJob filter_update_for(const GivenOption& change, Release release);

// The script or the program, and its arguments.
std::vector<std::string> program_words(const Submission& submission, const std::string& folder);

// Slurm's own reader needs a slurm.conf. Any text but "now" or a date stands for an hour from now.
std::time_t begin_time_for(const std::string& text);

// The fields that an option is sent in. None if Lua cannot see it.
std::vector<std::string> lua_fields_for(std::string_view option);

}  // namespace spolicy
