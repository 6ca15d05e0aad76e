// Runs a policy's Lua expressions for one decision. They are limited in instructions and memory,
// and can read nothing but the job.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "spank/policy/facts/job.hpp"

namespace spolicy {

struct LuaRun;

// It costs nothing until an expression runs.
class LuaSandbox final : public LuaRunner {
 public:
  explicit LuaSandbox(const Policy& policy);
  ~LuaSandbox() override;

  // Gives a flag, text, a number rounded up, or unlimited Minutes for math.huge. It gives no value
  // for nil, or if the expression fails because a fact is absent.
  MaybeValue evaluate(Job& job, const LuaExpression& expression) override;
  // Runs site.lua and compiles the expression, and gives the error if there is one.
  std::optional<Diagnostic> verify(const LuaExpression& expression);
  // The facts that the expression has read so far, also through the functions of site.lua.
  [[nodiscard]] std::vector<const Fact*> facts_read_by(const LuaExpression& expression) const;

 private:
  LuaRun& run();

  const Policy& policy_;
  std::unique_ptr<LuaRun> run_;
};

}  // namespace spolicy
