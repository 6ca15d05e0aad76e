// Keeps the last lines that the command writes to its stderr stream.
//
// Slurm gives one error number for every limit of a QOS or an association, and names the limit only
// in a line that it prints. A job that is over the limit on submitted jobs is often retried in a
// loop, and must cost the controller nothing more.
#pragma once

#include <string>

namespace spolicy {

// From now on `stderr` is a stream that writes to the same descriptor, unbuffered as before.
// Returns false, and changes nothing, if it cannot make one.
bool start_keeping_stderr_tail() noexcept;
std::string stderr_tail();

}  // namespace spolicy
