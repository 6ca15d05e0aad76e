// Tells a user why a rule that could not be judged refuses the job.
#pragma once

#include "spank/policy/messages/problems.hpp"

namespace spolicy {

Problem describe_fault(const Diagnostic& fault);
// The same, with the job's values that the rule reads if they are to blame.
Problem describe_fault(Job& job, const Rule& rule, const Diagnostic& fault);
// For a rule that must hold, and needs a fact that the controller cannot learn of this job.
Problem describe_doubt(Job& job, const Rule& rule);

}  // namespace spolicy
