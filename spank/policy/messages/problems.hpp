// The product's own words for a problem, its source and its fix.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "spank/policy/evaluate/match.hpp"
#include "spank/policy/rewrite/edit.hpp"

namespace spolicy {

struct Problem {
  std::string message;
  std::string hint;
  std::optional<Origin> origin;
};

Problem word_mismatch(Job& job, const Entry& entry, const Mismatch& mismatch);
Problem word_forbidden(Job& job, const Entry& entry);
Problem word_alternatives(Job& job, std::span<const Clause> alternatives);
Problem word_lua(const LuaExpression& expression, bool required);
// The first option of the job that the rule's `when` reads.
std::optional<Origin> origin_of_condition(const Job& job, const Rule& rule);

std::string word_changes(std::span<const OptionChange> changes);
Problem word_inexpressible(const Job& job, std::string_view addition);
// Slurm would refuse the job, for `reason`, once the change is made.
Problem word_conflict(const OptionChange& change, std::string_view reason);
// Two of the job's partitions (or QOS) give one option different values.
Problem word_clash(const Component& typed, const OptionChange& one, const OptionChange& other);

}  // namespace spolicy
