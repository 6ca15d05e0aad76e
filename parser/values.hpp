// Slurm's grammars for single values. Each parser gives nothing for text that Slurm refuses.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "parser/units.hpp"

namespace spolicy {

// As --time takes it; 0 is "everything".
std::optional<Minutes> parse_time(std::string_view text);
// As --mem takes it; 0 is "everything".
std::optional<Mebibytes> parse_memory(std::string_view text);
// As --ntasks takes it.
std::optional<Count> parse_integer(std::string_view text);

struct NodeRange {
  Count least;
  Count most;
};
// As --nodes takes it.
std::optional<NodeRange> parse_node_range(std::string_view text);

// Spellings that Slurm reads back: "2-00:00:00", "01:30:00", "UNLIMITED"; "4G", "1500M", "0".
std::string to_text(Minutes time);
std::string to_text(Mebibytes size);

}  // namespace spolicy
