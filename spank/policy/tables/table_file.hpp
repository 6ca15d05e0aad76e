// Reads the rows of a table from its file.
#pragma once

#include <optional>
#include <string_view>

#include "spank/policy/model/table.hpp"

namespace spolicy {

// The controller reads a whole file under its locks.
inline constexpr std::size_t most_table_mebibytes = 16;
inline constexpr std::size_t most_table_rows = 200'000;
inline constexpr std::size_t most_lines_above_header = 100;

// With `only_for`, it passes over the rows that are for other jobs, and so over their errors.
TableContents read_table_file(const Table& table, std::string_view text,
                              std::optional<JobKeys> only_for = std::nullopt);

}  // namespace spolicy
