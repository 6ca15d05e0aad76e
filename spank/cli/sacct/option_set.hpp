// A set of Slurm's options, quick enough to make for each of a million jobs.
#pragma once

#include <bitset>
#include <string_view>

#include "spank/policy/model/fact.hpp"

namespace spolicy {

// One bit for each row of the option table. All the options of plugins share the last.
using OptionSet = std::bitset<256>;

// From long names, separated by spaces.
OptionSet option_set(std::string_view names);
// The options that affect the fact.
OptionSet options_of(const Fact& fact);

}  // namespace spolicy
