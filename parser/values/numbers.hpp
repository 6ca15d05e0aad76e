// Slurm's grammars for single values. Each parser gives nothing for text that Slurm refuses.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "parser/model/units.hpp"

namespace spolicy {

// As --time takes it; 0 is "everything".
std::optional<Minutes> parse_time(std::string_view text);
// As --mem takes it; 0 is "everything".
std::optional<Mebibytes> parse_memory(std::string_view text);
// A whole number, written as --ntasks or --nice takes one: a sign and leading blanks are allowed.
std::optional<Count> parse_integer(std::string_view text);

// What C's strtol makes of a text, which is how Slurm reads nearly every number.
struct LeadingNumber {
  std::optional<Count> number;  // None if the text does not start with one.
  std::string_view rest;
};
LeadingNumber leading_number(std::string_view text);

struct NodeRange {
  Count least;
  Count most;
};
// As --nodes takes it, in any release: "4", "2-8", "1k", and the lists "2,4,8" and "2-8:2".
std::optional<NodeRange> parse_node_range(std::string_view text);

// Spellings that Slurm reads back: "2-00:00:00", "01:30:00", "UNLIMITED"; "4G", "1500M", "0".
std::string to_text(Minutes time);
std::string to_text(Mebibytes size);

}  // namespace spolicy
