// Applies the policy's rewrites to the running command's options.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "parser/model/submission.hpp"
#include "spank/plugin/command/slurm_options.hpp"

namespace spolicy {

// Slurm carries options over from one component to the next, and stores some options in the same
// field. So an option that changes in any component is reset and set again in every component,
// together with the options that share its field.
class OptionEdits {
 public:
  // The components before and after the rewrites. Both must outlive the edits.
  OptionEdits(Command command, std::span<const Component> given, std::span<const Component> wanted);
  [[nodiscard]] bool empty() const { return names_.empty(); }
  [[nodiscard]] bool covers(std::string_view name) const;

  // Call it when Slurm has the component's other options, and has derived nothing from them yet.
  void apply(const SlurmOptions& slurm, std::size_t component) const;
  // An option that should change but that Slurm cannot undo, as the user spelt it.
  [[nodiscard]] std::optional<std::string> irreversible_option() const;

 private:
  void include(std::string_view name);
  void include_changes(const Component& before, const Component& after);
  void clear_marks_of_removed_options(const SlurmOptions& slurm, std::size_t component) const;
  void unset_variables_of_removed_options() const;

  Command command_;
  std::span<const Component> given_;
  std::span<const Component> wanted_;
  std::vector<std::string> names_;
};

}  // namespace spolicy
