// The hint for a problem that has no tested fix. It gives a value only where the rule states one
// for that very option, and is empty if no option affects the fact.
#pragma once

#include <string>
#include <vector>

#include "spank/policy/facts/job.hpp"

namespace spolicy {

// The value of the fact with this name. Nothing if it is absent or unknown.
std::optional<Value> known_value(Job& job, std::string_view name);

// The job's options that affect the fact, the likeliest cause first.
std::vector<const GivenOption*> options_given_for(const Job& job, const Fact& fact);
std::vector<const GivenOption*> options_given_for(const Component& component, const Fact& fact);

// The facts that make the expression fail, as far as its source shows. An expression that reads a
// number and a name, such as a partition's, usually limits the number and only chooses by the name.
std::vector<const Fact*> facts_to_blame(const LuaExpression& expression);
// Whether the value is what the option means when it is given without one.
bool is_given_bare(const Fact& fact, const std::optional<Value>& value);

// 'Add "#SBATCH --gpus=1" to job.sh', with no full stop.
std::string where_to_add(const Job& job, const std::string& options);
std::string fix_by_adding(const Job& job, const Entry& entry);
std::string fix_by_choosing(const Job& job, const Entry& entry);
std::string fix_by_bound(const Job& job, const Fact& fact, const Value& bound, bool is_maximum);
std::string fix_by_changing(const Job& job, const Fact& fact);
std::string fix_by_removing(const Job& job, const Fact& fact);
std::string fix_untyped_gpus(const Job& job, const Fact& fact);

}  // namespace spolicy
