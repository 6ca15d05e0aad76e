#include "spank/plugin/rewrite/option_edits.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "parser/model/release_differences.hpp"
#include "parser/options/option_queries.hpp"
#include "parser/values/text.hpp"
#include "spank/host/slurm/private_symbols.hpp"
#include "spank/host/system/built_for.hpp"

namespace spolicy {
namespace {

// Slurm 23.11.0 to 23.11.6 keep --gpus-per-task in the field of --tres-per-task, and refuse the two
// together. Every 23.11 takes the GPUs as part of --tres-per-task.
constexpr bool joins_per_task_options = by_release::gpus_per_task_shares_field(built_for);

// Each row lists options that Slurm stores in the same fields. Setting or resetting one of them
// changes the others.
constexpr std::array<std::string_view, 9> shared_fields = {
    "bell no-bell",
    "core-spec thread-spec",
    "exclusive oversubscribe exact overlap",
    "extra-node-info sockets-per-node cores-per-socket threads-per-core cpu-bind",
    "gpu-bind tres-bind",
    joins_per_task_options ? "gpus-per-task tres-per-task" : "",
    "mem mem-per-cpu mem-per-gpu",
    "nodelist nodefile",
    "requeue no-requeue",
};

// Nothing if Slurm takes the options as they are.
std::optional<Component> with_joined_per_task_options(const Component& wanted) {
  if (!joins_per_task_options) return std::nullopt;
  const auto gpus = wanted.text("gpus-per-task");
  const auto others = wanted.text("tres-per-task");
  if (!gpus || !others || tres_per_task_has_same_gpus(wanted)) return std::nullopt;
  std::string joined(*others);
  for (const auto each : split(*gpus, ',')) joined.append(",gres/gpu:").append(each);
  Component result = wanted;
  result.erase("gpus-per-task");
  result.set({"tres-per-task", std::move(joined)});
  return result;
}

void set_in_slurm(const SlurmOptions& slurm, const GivenOption& given, bool from_environment) {
  const option* row = slurm.find(given.name);
  if (row == nullptr) return;
  const bool has_text = given.text && row->has_arg != no_argument;
  set_command_option(row->val, has_text ? given.text->c_str() : nullptr, from_environment);
}

}  // namespace

OptionEdits::OptionEdits(Command command, std::span<const Component> given,
                         std::span<const Component> wanted)
    : command_(command), given_(given), wanted_(wanted) {
  for (std::size_t index = 0; index < std::min(given.size(), wanted.size()); ++index) {
    include_changes(given[index], wanted[index]);
    include_changes(wanted[index], given[index]);
  }
}

void OptionEdits::include_changes(const Component& before, const Component& after) {
  for (const GivenOption& option : after.options) {
    const GivenOption* earlier = before.find(option.name);
    if (earlier == nullptr || earlier->text != option.text) include(option.name);
  }
}

void OptionEdits::include(std::string_view name) {
  // The value of a site option is exported straight from the decision, without Slurm's help.
  if (covers(name) || name.starts_with("site-")) return;
  for (const std::string_view row : shared_fields) {
    if (!has_word(row, name)) continue;
    const auto sharing = split(row, ' ');
    names_.insert(names_.end(), sharing.begin(), sharing.end());
    return;
  }
  names_.emplace_back(name);
}

bool OptionEdits::covers(std::string_view name) const {
  return std::find(names_.begin(), names_.end(), name) != names_.end();
}

void OptionEdits::apply(const SlurmOptions& slurm, std::size_t component) const {
  if (component >= wanted_.size()) return;
  clear_marks_of_removed_options(slurm, component);
  for (const option& row : slurm.rows()) {
    if (covers(long_name(row))) reset_option(row);
  }
  const auto joined = with_joined_per_task_options(wanted_[component]);
  for (const GivenOption& wanted : (joined ? *joined : wanted_[component]).options) {
    if (covers(wanted.name))
      set_in_slurm(slurm, wanted, wanted.origin.kind == Origin::Kind::environment);
  }
  if (component == 0) unset_variables_of_removed_options();
}

// After a reset, Slurm still counts an option as given by a variable, and would refuse another
// beside it. sbatch's first pass marks the command line in that way too. Only setting the option
// as typed clears the mark. No other is set here, since a reset does not undo every effect.
void OptionEdits::clear_marks_of_removed_options(const SlurmOptions& slurm,
                                                 std::size_t component) const {
  for (const GivenOption& given : given_[component].occurrences) {
    const bool is_marked =
        given.origin.kind == Origin::Kind::environment ||
        (given.origin.kind == Origin::Kind::command_line && command_ == Command::sbatch);
    if (is_marked && covers(given.name) && wanted_[component].find(given.name) == nullptr)
      set_in_slurm(slurm, given, false);
  }
}

// If a removed option's variable stayed in the job's environment, every step would get the option.
void OptionEdits::unset_variables_of_removed_options() const {
  for (const GivenOption& option : given_.front().options) {
    if (option.origin.kind == Origin::Kind::environment && covers(option.name) &&
        wanted_.front().find(option.name) == nullptr) {
      unsetenv(option.origin.name.c_str());
    }
  }
}

// --requeue=expedite sets a flag that nothing in Slurm clears.
std::optional<std::string> OptionEdits::irreversible_option() const {
  if (!covers("requeue")) return std::nullopt;
  for (std::size_t index = 0; index < wanted_.size(); ++index) {
    const auto text = given_[index].text("requeue");
    if (text && equal_ignoring_case(*text, "expedite") && wanted_[index].text("requeue") != text) {
      return "--requeue=" + std::string(*text);
    }
  }
  return std::nullopt;
}

}  // namespace spolicy
