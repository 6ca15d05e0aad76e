// Finds a job's row in a table. These throw RuleFault if the table's file has an error.
#pragma once

#include "spank/policy/model/table.hpp"

namespace spolicy {

// Null if the table has no row for the job. It is valid until the next call. It also throws if the
// job's own row is bad.
const Cells* find_row(const Table& table, const JobKeys& keys);

// Reads every row now, so that all errors show and no later job pays for it.
void read_all_rows(const Table& table);

// Takes `contents` for those of the table's file as it is now.
void keep_contents(const Table& table, TableContents contents);

}  // namespace spolicy
