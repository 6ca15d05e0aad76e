// Resolves the names of facts.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spank/policy/model/policy.hpp"

namespace spolicy {

// `key` is the member, for a family of facts.
Fact fact_of_row(const FactRow& row, std::string_view key = {});
// The row for a name such as "gpus" or "gres.fpga".
const FactRow* find_fact_row(std::string_view name);
// By the option's long name without dashes.
std::optional<Fact> find_option_fact(const Policy& policy, std::string_view option,
                                     Fact::Kind kind);
std::optional<Fact> find_fact(const Policy& policy, std::string_view name);
// Whether the name only groups other facts, as "env" and "partition_info" do.
bool is_fact_group(const Policy& policy, std::string_view name);

// Whether a site's table or fact cannot have this name.
bool is_reserved_name(std::string_view name);

// Errors past this many suggest no name, since each suggestion takes a pass over all the names.
inline constexpr std::size_t most_suggestions = 200;
// The error for a name that find_fact does not know, without a location.
Diagnostic unknown_fact(const Policy& policy, std::string_view name);

// The options that affect the fact. A hint suggests the first.
std::vector<std::string_view> options_behind(const Fact& fact);
// Whether other options, or another partition, can give it another value.
bool depends_on_options(const Fact& fact);

}  // namespace spolicy
