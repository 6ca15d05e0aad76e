// Finds what a job's owner can do about a diagnosis.
#pragma once

#include <string>

#include "spank/cli/why/diagnosis.hpp"

namespace spolicy {

// At most one of the two is set.
struct Remedy {
  std::string command;  // For a shell. The policy allows it, and no obstacle is left after it.
  std::string advice;   // What to change before submitting the job again.
};

Remedy remedy_for(const Repair& repair, Inquiry& inquiry, SubmittedJobs& submitted);

}  // namespace spolicy
