// Runs a policy's Lua expressions for one decision, under limits and without reach to the outside.
#pragma once

#include <memory>
#include <optional>

#include "spank/policy/facts/job.hpp"

namespace spolicy {

struct LuaRun;

class LuaSandbox {
 public:
  explicit LuaSandbox(const Policy& policy);
  LuaSandbox(const LuaSandbox&) = delete;
  LuaSandbox& operator=(const LuaSandbox&) = delete;
  ~LuaSandbox();

  // A flag, text, a number rounded up, or unlimited Minutes for math.huge. No value for nil, and
  // for an expression that trips over an absent fact.
  MaybeValue evaluate(Job& job, const LuaExpression& expression);
  // Compiles the expression, after running site.lua, and gives what is wrong.
  std::optional<Diagnostic> verify(const LuaExpression& expression);

 private:
  std::unique_ptr<LuaRun> run_;
};

// Gives a gap until the Evaluation allows Lua.
MaybeValue run_lua(Job& job, const LuaExpression& expression);

}  // namespace spolicy
