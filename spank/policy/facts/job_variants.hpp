// A job that lists several partitions or QOS, or a range of nodes, may run in several ways. The
// rules run once for each.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "spank/cluster/request/request.hpp"

namespace spolicy {

struct JobVariant {
  // None if the job names none.
  std::optional<std::string> partition;
  std::optional<std::string> qos;
  RangeEnd end = RangeEnd::least;
  // One of several, for a job that names no partition.
  std::optional<std::string> reservation;
  std::size_t partition_at = 0;  // Its place in the text of --partition, which spares a search.
};

// Each name of the list once, or a single empty entry if the option is not there.
std::vector<std::optional<std::string>> each_name_in(const Component& component,
                                                     std::string_view option);
// Each partition with each QOS. Throws RuleFault if there are too many pairs.
std::vector<JobVariant> variants_of(const Component& component);
// The same, at each end of a range of nodes, and in each reservation that can set the partition.
std::vector<JobVariant> variants_at_each_end(const Component& component);
bool has_node_range(const Component& component);

// For --partition and --qos, the one name of the list that the variant stands for, if any.
const std::string* name_in_variant(const JobVariant& variant, const GivenOption& option);

}  // namespace spolicy
