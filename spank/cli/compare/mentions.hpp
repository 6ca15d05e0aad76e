// Finds the options, names and numbers that a filter or a policy mentions.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "spank/cli/sacct/past_request.hpp"
#include "spank/policy/facts/policy_cache.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

// The keys of Mentions that are not options. The second is a script or program, with its arguments.
inline constexpr std::string_view user_topic = "user";
inline constexpr std::string_view program_topic = "program";
// How a generated list of nodes starts.
inline constexpr std::string_view made_up_hosts = "node[1-";

struct Mentioned {
  List names;
  std::vector<Count> numbers;  // Times are in minutes, and sizes in MiB.
  bool is_key = false;         // Of a table, whose limits may differ for each of the names.
};

// By an option's long name. One option stands for all the ways to ask for a thing: "gpus", "mem",
// "cpus-per-task" and "nodes".
using Mentions = std::map<std::string, Mentioned, std::less<>>;

Mentions mentions_in(const List& lua_sources, const Policy& policy, PolicyCache& cache,
                     bool of_cli_filter = false);

// For each `when` with several entries, the options that are likely to meet them all.
std::vector<OptionList> options_for_conditions(const Policy& policy);

// The option that stands for this one.
std::string topic_of(std::string_view option);
// The same for a field of job_desc, or a name in a cli_filter's options.
std::string topic_of_field(std::string_view field);
bool takes_numbers(std::string_view topic);

}  // namespace spolicy
