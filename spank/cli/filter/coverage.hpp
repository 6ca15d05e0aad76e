// Which lines of a filter have run.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace spolicy {

// Lua tells which lines have code only for a function that is called.
struct FileCoverage {
  std::set<long long> called;  // The first line of each such function, and 0 for the file itself.
  std::set<long long> with_code;
  std::set<long long> run;
  std::set<long long> left;  // Those on which a call has ended.
};

struct UnreachedLine {
  long long number;
  std::string text;
};

std::vector<UnreachedLine> unreached_lines(std::string_view source, const FileCoverage& coverage);

}  // namespace spolicy
