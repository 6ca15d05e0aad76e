// Parses times, sizes, integers and node counts as Slurm does. Each parser returns nothing for text
// that Slurm refuses.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "parser/model/units.hpp"

namespace spolicy {

// The value of --time. 0 means no limit.
std::optional<Minutes> parse_time(std::string_view text);
// The value of --mem. 0 means all of the node's memory.
std::optional<Mebibytes> parse_memory(std::string_view text);
// A whole number, written as --ntasks or --nice takes one: a sign and leading blanks are allowed.
std::optional<Count> parse_integer(std::string_view text);

// What C's strtol makes of a text, which is how Slurm reads nearly every number.
struct LeadingNumber {
  std::optional<Count> number;  // Absent if the text does not start with one.
  std::string_view rest;
};
LeadingNumber leading_number(std::string_view text);
// Takes what C's strtoull would: a minus wraps, and a number that is too large is the largest.
std::optional<std::uint64_t> take_unsigned(std::string_view& text);

struct NodeRange {
  Count least;
  Count most;
};
// The value of --nodes, in any release: "4", "2-8", "1k", and the lists "2,4,8" and "2-8:2".
std::optional<NodeRange> parse_node_range(std::string_view text);

// Text that Slurm accepts: "2-00:00:00", "01:30:00", "UNLIMITED"; "4G", "1500M", "0".
std::string to_text(Minutes time);
std::string to_text(Mebibytes size);

}  // namespace spolicy
