#include "spank/plugin/option_edits.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "parser/values/text.hpp"

namespace spolicy {
namespace {

// Setting or resetting one option of a row disturbs the others.
constexpr std::array<std::string_view, 8> shared_fields = {
    "bell no-bell",
    "core-spec thread-spec",
    "exclusive oversubscribe exact overlap",
    "extra-node-info sockets-per-node cores-per-socket threads-per-core cpu-bind",
    "gpu-bind tres-bind",
    "mem mem-per-cpu mem-per-gpu",
    "nodelist nodefile",
    "requeue no-requeue",
};

}  // namespace

OptionEdits::OptionEdits(std::span<const Component> given, std::span<const Component> wanted)
    : given_(given), wanted_(wanted) {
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
  // A site option is exported from the decision, so Slurm need not hear of it.
  if (covers(name) || name.starts_with("site-")) return;
  for (const std::string_view row : shared_fields) {
    const auto sharing = split(row, ' ');
    if (std::find(sharing.begin(), sharing.end(), name) == sharing.end()) continue;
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
  for (const option& row : slurm.rows()) {
    if (covers(long_name(row))) slurm.reset(row);
  }
  for (const GivenOption& wanted : wanted_[component].options) {
    const option* row = covers(wanted.name) ? slurm.find(wanted.name) : nullptr;
    if (row == nullptr) continue;
    const bool has_text = wanted.text && row->has_arg != no_argument;
    slurm.process(row->val, has_text ? wanted.text->c_str() : nullptr,
                  wanted.origin.kind == Origin::Kind::environment);
  }
  if (component == 0) drop_variables();
}

// Left in the job's environment, a dropped option's variable would bring it back in every step.
void OptionEdits::drop_variables() const {
  for (const GivenOption& option : given_.front().options) {
    if (option.origin.kind == Origin::Kind::environment && covers(option.name) &&
        wanted_.front().find(option.name) == nullptr) {
      unsetenv(option.origin.name.c_str());
    }
  }
}

// Nothing in Slurm clears the flag that this value sets.
std::optional<std::string> OptionEdits::left_in_place() const {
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
