// The difference between the job that was asked for and the job that the policy makes of it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "parser/model/submission.hpp"
#include "spank/plugin/slurm_options.hpp"

namespace spolicy {

// Slurm carries options from one component to the next, and keeps some options in one field. So
// an option that changes anywhere is cleared and set afresh in every component, and with it the
// options that share its field.
class OptionEdits {
 public:
  // Both must outlive the edits.
  OptionEdits(std::span<const Component> given, std::span<const Component> wanted);
  [[nodiscard]] bool empty() const { return names_.empty(); }
  [[nodiscard]] bool covers(std::string_view name) const;

  // Once Slurm has taken the component's other options, and before it derives anything.
  void apply(const SlurmOptions& slurm, std::size_t component) const;
  // What apply leaves as it was, as the user spelt it.
  [[nodiscard]] std::optional<std::string> left_in_place() const;

 private:
  void include(std::string_view name);
  void include_changes(const Component& before, const Component& after);
  void drop_variables() const;

  std::span<const Component> given_;
  std::span<const Component> wanted_;
  std::vector<std::string> names_;
};

}  // namespace spolicy
