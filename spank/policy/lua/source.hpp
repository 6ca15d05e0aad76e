// Finds the names in Lua source, and prepares it to be run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "spank/policy/model/policy.hpp"

namespace spolicy {

struct LuaSource {
  // As written in job.NAME or job["NAME"], whether or not there is such a fact.
  std::vector<std::string> names;
  // The source with job.gres.fpga turned into job["gres.fpga"]. Otherwise Lua would index the text
  // of job.gres, and silently get nil.
  //
  // Each branch also starts a new line. Lua gives only the line of an error, and in
  // `a and a > 1 or b > 1` that must tell which comparison failed.
  std::string runnable;
  std::vector<int> added_lines;  // The lines of `runnable` that start in this way.
  // The global names that it reads. None are listed if it may declare names of its own.
  std::vector<std::string> globals;
};
LuaSource scan_lua(const Policy& policy, std::string_view source);

// The chunk that gives the expression's value.
std::string lua_chunk_of(std::string_view expression);
// If the message starts with "NAME:LINE:", turns that into the line of the source as it is written.
// Says whether it did.
bool restore_line_number(std::string& message, std::string_view name,
                         const std::vector<int>& added_lines);

}  // namespace spolicy
