// Slurm's host lists, such as "login[01-04],vis1".
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "parser/model/units.hpp"

namespace spolicy {

// The number of different hosts in the list, or nothing if it is malformed. In a list that expands
// to more than 8,192 ranges, a host counts each time that it is named, which keeps this linear.
std::optional<Count> count_hosts(std::string_view list);
// It skips a malformed name.
Count count_hosts_with_repeats(std::string_view list);
// With a slash, --nodelist names a file. With a brace, it names a feature, a switch or a block.
bool names_only_hosts(std::string_view list);
bool contains_host(std::string_view list, std::string_view host);
// Whether every host of `part` is in `list`.
bool contains_hosts(std::string_view list, std::string_view part);
// Visits the hosts in the order written, until `visit` gives false. The result is false then, and
// for a malformed list.
bool for_each_host(std::string_view list, const std::function<bool(const std::string&)>& visit);

}  // namespace spolicy
