// Finds a job's row in a table.
#pragma once

#include "spank/policy/model/table.hpp"

namespace spolicy {

// Null if the table has no row for the job. Throws RuleFault if its row is bad.
const Cells* find_row(const TableContents& contents, const JobKeys& keys);

}  // namespace spolicy
