// What `spolicy install` did.
#pragma once

#include <optional>
#include <string>

#include "spank/cli/check.hpp"

namespace spolicy {

struct InstallResult {
  CheckResult check;  // Nothing is installed unless it is sound.
  std::string target;
  bool changed = false;
  std::optional<std::string> previous;
};

}  // namespace spolicy
