// Picks from a table's file the few lines that may be for one job. Most of the cost of reading a
// large file is that of the new memory for it, so this keeps no other line.
#pragma once

#include <optional>
#include <string>

#include "spank/policy/model/table.hpp"

namespace spolicy {

// The top of the file, and each later line that holds one of the job's keys or a "*". Nothing if
// that could leave out the job's row, or a part of it.
std::optional<std::string> shortlist_lines(const Table& table, const JobKeys& keys);

}  // namespace spolicy
