// The job_desc that a job_submit.lua gets for a command line.
#pragma once

#include "parser/model/submission.hpp"
#include "spank/cli/filter/lua_value.hpp"

namespace spolicy {

// Fills in what follows from the options, and not what depends on the user or the cluster.
// `submission` has no script but that of --wrap. `folder` is where it was typed.
FilterJob filter_job_for(const Submission& submission, const Component& component,
                         const std::string& folder);

// The fields that an option is sent in. None if Lua cannot see it.
std::vector<std::string> lua_fields_for(std::string_view option);

}  // namespace spolicy
