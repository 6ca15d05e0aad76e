// A policy of one Lua rule, beside a site.lua.
#pragma once

#include <string>

#include "tests/unit/policy/trial.hpp"

namespace spolicy {

struct LuaTrial : Trial {
  explicit LuaTrial(const std::string& required, const std::string& site_lua = {},
                    const std::string& more_rules = {})
      : Trial(
            "site.lua = 's.lua'\n" + one_rule("require.lua = '''" + required + " '''") + more_rules,
            {}, {{"s.lua", site_lua}}) {}

  // "true", "false" or the fault.
  std::string outcome(const std::string& arguments = {}, const std::string& script = {}) {
    run("sbatch " + arguments, script);
    if (!decision.faults.empty()) return "fault: " + faults();
    return refuses(decision, OnError::allow) ? "false" : "true";
  }
};

}  // namespace spolicy
