// Finds the defaults that a cli_filter sets, such as those of ~/.slurm/defaults.
//
// Slurm runs the filter for each component, after SPANK's init hook and before it reads the
// directives. So the defaults are taken from the command's own options, in ParseHook's first call.
// Running the filter a second time would repeat its side effects, and might give another answer.
#pragma once

#include <string>
#include <vector>

#include "parser/model/submission.hpp"
#include "spank/host/slurm/private_symbols.hpp"

namespace spolicy {

class FilterDefaults {
 public:
  // Reads CliFilterPlugins from the configuration that Slurm has loaded.
  explicit FilterDefaults(Command command);

  [[nodiscard]] bool site_has_filter() const { return !source_.empty(); }
  // What Slurm holds for this component, as a user would type it. See Invocation::held_options.
  [[nodiscard]] std::vector<GivenOption> held_options() const;
  // Call it when Slurm has finished a component. What the next one inherits may have come from a
  // rewrite, and must not be taken for a default.
  void finish_component();

 private:
  Command command_;
  std::string source_;  // Where a user can find the defaults.
  std::vector<HeldOption> of_previous_component_;
};

}  // namespace spolicy
