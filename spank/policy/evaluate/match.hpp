// Compares facts with matchers, and so evaluates the tables of a rule.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "spank/policy/facts/job.hpp"

namespace spolicy {

// Where the entry stands: in `when`, `unless` or `forbid`; in `require`; or in `limit`. A matcher
// that names an absent fact never counts against the job, so it holds only in the last two.
enum class MatchMode : std::uint8_t { condition, require, limit };

MaybeBool holds(Job& job, const Entry& entry, MatchMode mode);
MaybeBool holds(Job& job, const LuaExpression& expression);
MaybeBool holds(Job& job, const Clause& clause, MatchMode mode);
MaybeBool holds_any(Job& job, const std::vector<Clause>& clauses, MatchMode mode);
// Whether `when` holds and `unless` does not.
MaybeBool applies(Job& job, const Rule& rule);

// For messages: why the entry does not hold, or nothing if it does.
MaybeKnown<std::optional<Mismatch>> mismatch(Job& job, const Entry& entry, MatchMode mode);
// For messages: the element of a list that the matcher found, or else the fact's whole value.
std::optional<Value> matching_part(Job& job, const Entry& entry);

}  // namespace spolicy
