// Generates jobs from the options and values that the filter and the policy mention.
#pragma once

#include <functional>

#include "spank/cli/compare/generated_job.hpp"
#include "spank/cli/compare/mentions.hpp"

namespace spolicy {

// `try_job` says whether the job reached something new, and later jobs then build on it. The same
// files always give the same jobs. Returns false if it stopped early, because they took too long.
bool generate_jobs(const Mentions& mentions, const GeneratedJob& plain,
                   const std::function<bool(const GeneratedJob&)>& try_job);

// Each is one way to ask for one value. A number is also tried one below and one above.
std::vector<OptionList> spellings_of(const std::string& topic, const Mentioned& mentioned);

}  // namespace spolicy
