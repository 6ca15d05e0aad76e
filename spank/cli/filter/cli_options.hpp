// The table `options` that a cli_filter.lua gets for a command line.
#pragma once

#include <optional>
#include <string>

#include "parser/model/submission.hpp"
#include "spank/cli/filter/lua_value.hpp"

namespace spolicy {

// `folder` is where it was typed. A step is an srun inside a job.
FilterJob cli_filter_job_for(const Submission& submission, const std::string& folder, Count user_id,
                             bool is_step);

// What the filter reads for an option that has this text, or none if it was not given.
std::optional<std::string> option_as_read(Command command, Release release, std::string_view name,
                                          std::optional<std::string_view> text);

}  // namespace spolicy
