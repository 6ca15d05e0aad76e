// Finds the options, names and numbers that a filter or a policy mentions.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "spank/policy/facts/policy_cache.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

// The one key of Mentions that is not an option.
inline constexpr std::string_view user_topic = "user";

struct Mentioned {
  List names;
  std::vector<Count> numbers;  // Times are in minutes, and sizes in MiB.
};

// By an option's long name. One option stands for all the ways to ask for a thing: "gpus", "mem",
// "cpus-per-task" and "nodes".
using Mentions = std::map<std::string, Mentioned, std::less<>>;

Mentions mentions_in(const List& lua_sources, const Policy& policy, PolicyCache& cache);

// The option that stands for this one.
std::string topic_of(std::string_view option);

}  // namespace spolicy
