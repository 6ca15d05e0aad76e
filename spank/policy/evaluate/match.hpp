// Holds facts against matchers, and so decides clauses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "spank/policy/facts/job.hpp"

namespace spolicy {

// What the entry is for. A bound that names an absent fact never counts against the job: it holds
// in a demand, and does not in a condition.
enum class Use : std::uint8_t { condition, require, limit };

// Why a value does not match.
struct Mismatch {
  enum class Kind : std::uint8_t { absent, present, below, above, no_choice };
  Kind kind;
  std::optional<Value> value;  // Of a list, the element at fault.
  std::optional<Value> bound;
};

// For one value of the fact, or one element of it.
bool equals_choice(const Fact& fact, const Value& value, const Value& choice);
// The matcher's globs, regular expressions and file. Throws RuleFault as the last two do.
bool matches_pattern(const Fact& fact, const Matcher& matcher, const Value& value,
                     std::size_t longest_regex_text);

// No value: it matches.
Known<std::optional<Mismatch>> mismatch(Job& job, const Entry& entry, Use use);
MaybeBool holds(Job& job, const Entry& entry, Use use);
MaybeBool holds(Job& job, const LuaExpression& expression);
MaybeBool holds(Job& job, const Clause& clause, Use use);
MaybeBool holds_any(Job& job, const std::vector<Clause>& clauses, Use use);
// Whether `when` holds and `unless` does not.
MaybeBool applies(Job& job, const Rule& rule);

// What a matcher with choices found in a list fact; else the fact's value.
std::optional<Value> matching_part(Job& job, const Entry& entry);

}  // namespace spolicy
