// Reads `sacct --json`, one job at a time.
#pragma once

#include "spank/cli/common/input_file.hpp"
#include "spank/cli/sacct/sacct_job.hpp"

namespace spolicy {

bool is_sacct_json(std::string_view start);
// Throws CannotRun if the file is not whole.
void read_sacct_json(InputFile& file, const VisitSacctJob& visit);

}  // namespace spolicy
