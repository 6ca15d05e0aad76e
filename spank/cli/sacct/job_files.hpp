// Reads the files that record past jobs: audit lines, `sacct -P` and `sacct --json`.
#pragma once

#include "spank/cli/report/audit_reader.hpp"
#include "spank/cli/sacct/sacct_job.hpp"

namespace spolicy {

// Of the files named as operands. A job from sacct is visited once, however many rows it has.
LineCounts read_job_files(const Arguments& arguments,
                          const std::function<void(const RepeatedRecord&)>& visit_record,
                          const VisitSacctJob& visit_job);

bool is_sacct_json(std::string_view start);
// Throws CannotRun if the file is not whole.
void read_sacct_json(InputFile& file, const VisitSacctJob& visit);

}  // namespace spolicy
