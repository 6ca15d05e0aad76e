// The hint that tells a user what to type. It is empty if no option affects the fact.
#pragma once

#include <string>
#include <vector>

#include "spank/policy/facts/job.hpp"

namespace spolicy {

// The job's options that affect the fact, the likeliest cause first.
std::vector<const GivenOption*> options_given_for(const Job& job, const Fact& fact);

std::string fix_by_adding(const Job& job, const Entry& entry);
std::string fix_by_choosing(const Job& job, const Entry& entry);
std::string fix_by_bound(const Job& job, const Fact& fact, const Value& bound, bool is_maximum);
std::string fix_by_changing(const Job& job, const Fact& fact);
std::string fix_by_removing(const Job& job, const Fact& fact);
std::string fix_untyped_gpus(const Job& job, const Fact& fact);

}  // namespace spolicy
