// Slurm's options as facts: `--time` as the user gave it, and `comment` after the rewrites.
#pragma once

#include <optional>
#include <string_view>

#include "parser/model/submission.hpp"
#include "parser/options/option_table.hpp"
#include "spank/cluster/request/request.hpp"
#include "spank/policy/model/fact.hpp"

namespace spolicy {

Type type_of(const Option& option);
// Each takes an option's long name without dashes.
FactTraits traits_of_option(std::string_view option);
// What stands for its value in a hint. Empty if its name in capitals does.
std::string_view placeholder_of_option(std::string_view option);
// The fact's value when the option is given without one: "node" for --exclusive.
Value value_when_bare(std::string_view option);

// A list of partitions or QOS stays whole.
std::optional<Value> option_value(const GivenOption& given, RangeEnd end);

}  // namespace spolicy
