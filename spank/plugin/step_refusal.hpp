// Explains why an srun inside a job has started no step. It runs only once that has failed.
#pragma once

#include <span>
#include <string>

namespace spolicy {

// These give whole lines, or nothing if they find no cause.

// For options that srun itself has refused.
std::string explain_refused_step_line(std::span<char* const> words);

// `error` is Slurm's error number. It asks the controller only about an error that it could
// explain.
std::string explain_refused_step(std::span<char* const> words, int error);

}  // namespace spolicy
