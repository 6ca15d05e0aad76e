// Reads the rows of `sacct -P`.
#pragma once

#include <cstddef>
#include <functional>

#include "spank/cli/common/input_file.hpp"
#include "spank/cli/sacct/row_layout.hpp"

namespace spolicy {

struct RowVisitors {
  VisitSacctJob job;
  std::function<void(std::size_t line, const char* reason)> damaged;
};

void read_sacct_rows(InputFile& file, std::size_t header_line, const RowLayout& layout,
                     const RowVisitors& visit);

}  // namespace spolicy
