// The message, the hint and the source line of a problem, for a rule without a message of its own.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "spank/policy/facts/job.hpp"

namespace spolicy {

struct Problem {
  std::string message;
  std::string hint;
  std::optional<Origin> origin;
  std::vector<FailedEntry> failed;
};

Problem describe_mismatch(Job& job, const Entry& entry, const Mismatch& mismatch);
// `value` is what the entry matched: for a list, the element.
Problem describe_forbidden(Job& job, const Entry& entry, const std::optional<Value>& value);
Problem describe_alternatives(Job& job, std::span<const Clause> alternatives);
Problem describe_lua(const Job& job, const LuaExpression& expression, bool required);
// The first option of the job that the rule's `when` reads.
std::optional<Origin> origin_of_condition(const Job& job, const Rule& rule);

std::string describe_changes(std::span<const OptionChange> changes);
Problem describe_inexpressible(const Job& job, std::string_view addition);
// Slurm would refuse the job, for `reason`, once the change is made.
Problem describe_conflict(const OptionChange& change, std::string_view reason);
// Two of the job's partitions (or QOS) give one option different values.
Problem describe_clash(const Component& typed, const OptionChange& one, const OptionChange& other);

// For a rule that could not be judged, and so refuses the job.
Problem describe_fault(const Diagnostic& fault);
// The same, with the job's values that the rule reads if they are to blame.
Problem describe_fault(Job& job, const Rule& rule, const Diagnostic& fault);
// For a rule that must hold, and needs a fact that the controller cannot learn of this job.
Problem describe_doubt(Job& job, const Rule& rule);

}  // namespace spolicy
