// Keeps users' names, exemptions and the paths of lists out of what every user may read.
#pragma once

#include <functional>
#include <optional>

#include "spank/policy/model/rule.hpp"

namespace spolicy {

// The user who reads the rules, where there is one.
struct RuleReader {
  // Their name, group or account by which an entry holds. Nothing if it does not hold.
  std::function<std::optional<Value>(const Entry&)> matching_name = [](const Entry& /*entry*/) {
    return std::nullopt;
  };
  // Whether it holds for a job of theirs that has no options.
  std::function<bool(const Clause&)> meets = [](const Clause& /*clause*/) { return false; };
};

bool names_users(const Fact& fact);

// These put a phrase in place of a file's path, and of all names but the reader's own.
void withhold_file(Matcher& matcher);
Clause without_private_parts(Clause clause);
Rule without_private_parts(Rule rule, const RuleReader& reader = {});

// The parts of an exemption that are for the reader. Nothing if it is only for others.
std::optional<Rule> readers_part_of(Rule exemption, const RuleReader& reader);

}  // namespace spolicy
