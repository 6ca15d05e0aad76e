// Finds the names in Lua source. It takes any text, and leaves the errors to Lua.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spolicy {

// A variable with the members that follow it: "job.env.X" for job.env.X and for job.env["X"].
// Members that follow anything else start with the dot: ".lower" for f():lower().
struct LuaPath {
  std::string name;
  bool is_indexed = false;  // A computed key follows, as in job.env[name].

  [[nodiscard]] std::string_view variable() const {
    return std::string_view(name).substr(0, name.find('.'));
  }
};

// In the order written. The keys in a table's constructor are left out.
std::vector<LuaPath> lua_paths(std::string_view source);

// The global variables that an expression reads. None if it may declare variables of its own.
std::vector<std::string> lua_globals(std::string_view expression);

// A statement at the top of a file.
struct LuaStatement {
  // What it defines: "a.b" in `function a.b(x) ... end` and in `a.b = 1`. Otherwise empty.
  std::string_view target;
  std::string_view body;  // The rest.
  bool is_data = false;   // It reads no name, like a table of numbers.
};
std::vector<LuaStatement> lua_statements(std::string_view source);

}  // namespace spolicy
