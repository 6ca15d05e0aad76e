#include "parser/conflicts/exclusive_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "parser/model/availability.hpp"
#include "parser/options/option_queries.hpp"
#include "parser/values/cursor.hpp"

namespace spolicy {
namespace {

// When Slurm refuses two members of a group.
enum class Refused : std::uint8_t {
  never,
  always,
  if_both_typed,
  if_same_source,                // Both are typed, or both come from the environment.
  if_same_source_and_in_effect,  // The same, but only while one of them is in effect.
};

// How the members of a group are related, as bits.
constexpr unsigned distinct = 0;
constexpr unsigned alternatives = 1;  // They ask for the same thing. Rewriting one drops the rest.
constexpr unsigned last_wins = 2;     // Slurm stores both in the same field.

struct ExclusiveGroup {
  std::string_view members;  // Separated by spaces. "gres:gpu" is the element "gpu" of --gres.
  unsigned relation;
  Refused refused;
  Availability refused_in = in::all;
  bool (*refused_if)(const Component&) = nullptr;  // For a refusal that depends on a value.
};

// Before 24.05, Slurm recognises "cpu:2" but not "cpu=2".
bool mentions_cpus_with_colon(const Component& component) {
  return tres_per_task_mentions(component, "cpu:");
}

bool mentions_gpus_with_colon(const Component& component) {
  return tres_per_task_mentions(component, "gpu:");
}

bool mentions_cpus(const Component& component) { return tres_per_task_mentions(component, "cpu"); }

bool is_typed_or_mentions_gpus(const Component& component) {
  return is_typed(component, "tres-per-task") || tres_per_task_mentions(component, "gres/gpu");
}

bool gres_names_gpus(const Component& component) {
  return std::ranges::any_of(split(component.text("gres").value_or(""), ','), [](auto element) {
    return element.starts_with("gpu") || has_part(element, "gres/gpu");
  });
}

bool has_burst_buffer(const Component& component) { return component.text("bb").has_value(); }

// The first row that refuses a component gives the message, so the order matters.
constexpr auto exclusive_groups = std::to_array<ExclusiveGroup>({
    {"mem mem-per-cpu mem-per-gpu", alternatives, Refused::always},
    {"ntasks-per-gpu gpus-per-task", distinct, Refused::always},
    {"ntasks-per-gpu gpus-per-socket", distinct, Refused::always},
    {"ntasks-per-gpu ntasks-per-node", distinct, Refused::always},
    {"ntasks-per-tres gpus-per-task", distinct, Refused::always},
    {"ntasks-per-tres gpus-per-socket", distinct, Refused::always},
    {"ntasks-per-tres ntasks-per-node", distinct, Refused::always},
    {"ntasks-per-gpu tres-per-task", distinct, Refused::always, in::all.before(v25_05)},
    {"ntasks-per-gpu tres-per-task", distinct, Refused::always, in::all, is_typed_or_mentions_gpus},
    {"ntasks-per-tres tres-per-task", distinct, Refused::always, in::all.before(v25_05)},
    {"ntasks-per-tres tres-per-task", distinct, Refused::always, in::all,
     is_typed_or_mentions_gpus},
    {"core-spec thread-spec", alternatives | last_wins, Refused::if_same_source_and_in_effect},
    {"quiet verbose", distinct, Refused::always},
    {"bb bbf", distinct, Refused::always, in::all, has_burst_buffer},
    {"exclusive oversubscribe", alternatives | last_wins, Refused::if_both_typed,
     in::all.since(v23_02)},
    {"cpus-per-task cpus-per-gpu", distinct, Refused::if_same_source, in::all.since(v23_11)},
    {"tres-per-task cpus-per-task", distinct, Refused::always, in::all.before(v23_11),
     mentions_cpus_with_colon},
    {"tres-per-task cpus-per-task", distinct, Refused::if_both_typed, in::all.before(v24_05),
     mentions_cpus_with_colon},
    {"tres-per-task cpus-per-task", distinct, Refused::if_both_typed, in::all.since(v24_05),
     mentions_cpus},
    {"tres-per-task cpus-per-gpu", distinct, Refused::if_same_source, in::all.since(v23_11),
     mentions_cpus_with_colon},
    {"tres-per-task cpus-per-gpu", distinct, Refused::if_same_source, in::all.since(v24_05),
     mentions_cpus},
    {"tres-per-task gpus-per-task", distinct, Refused::always, in::all.before(v23_11),
     mentions_gpus_with_colon},
    {"tres-per-task gpus-per-task", distinct, Refused::if_both_typed, in::all.since(v23_11),
     tres_per_task_has_same_gpus},
    {"gres gpus-per-node", distinct, Refused::always, in::all.since(v26_05), gres_names_gpus},
    {"exact whole", distinct, Refused::always, in::srun},
    {"exclusive overlap", distinct, Refused::if_both_typed, in::srun},
    {"relative exclude", distinct, Refused::always, in::srun},
    {"relative nodelist", distinct, Refused::always, in::srun},
    {"pty error", distinct, Refused::always, in::srun},
    {"pty input", distinct, Refused::always, in::srun},
    {"pty output", distinct, Refused::always, in::srun},
    // Within the next two groups, Slurm refuses only the pairs that have their own row above.
    {"gpus gpus-per-node gpus-per-task gpus-per-socket gres:gpu tres-per-task:gpu", alternatives,
     Refused::never},
    {"cpus-per-task cpus-per-gpu tres-per-task:cpu", alternatives, Refused::never},
    {"requeue no-requeue", alternatives | last_wins, Refused::never},
    {"bell no-bell", last_wins, Refused::never},
    {"nodefile nodelist", last_wins, Refused::never},
});

OptionOrElement take_member(Cursor& members) {
  Cursor member{members.take_field(" ")};
  const auto option = member.take_field(":");
  return {option, member.rest};
}

// The other members of each group that has `relation`, and a member of `option` for which
// `is_given` holds.
std::vector<OptionOrElement> other_members(unsigned relation, std::string_view option,
                                           const auto& is_given) {
  std::vector<OptionOrElement> others;
  for (const ExclusiveGroup& group : exclusive_groups) {
    if ((group.relation & relation) == 0 || !has_part(group.members, option)) continue;
    bool found = false;
    for (Cursor members{group.members}; !found && !members.done();) {
      found = is_given(take_member(members));
    }
    for (Cursor members{group.members}; found && !members.done();) {
      if (const auto member = take_member(members); !is_given(member)) others.push_back(member);
    }
  }
  return others;
}

// Whether the group refuses the two options together. The caller has checked that `one` is set.
bool refuses_pair(const ExclusiveGroup& group, const Component& component,
                  const Component& in_effect, std::string_view one, std::string_view other) {
  if (component.find(other) == nullptr) return false;
  if (group.refused_if != nullptr && !group.refused_if(component)) return false;
  if (group.refused == Refused::always) return true;
  if (group.refused == Refused::if_same_source_and_in_effect && in_effect.find(one) == nullptr &&
      in_effect.find(other) == nullptr)
    return false;
  const bool typed = is_typed(component, one);
  return typed == is_typed(component, other) && (typed || group.refused != Refused::if_both_typed);
}

}  // namespace

std::optional<std::string> find_exclusion(const Component& component, const Component& in_effect,
                                          Command command, Release release) {
  if (component.options.size() < 2) return std::nullopt;
  for (const ExclusiveGroup& group : exclusive_groups) {
    if (group.refused == Refused::never || !group.refused_in.holds(command, release)) continue;
    for (Cursor members{group.members}; !members.done();) {
      const auto one = members.take_field(" ");
      if (component.find(one) == nullptr) continue;
      for (Cursor later = members; !later.done();) {
        if (const auto other = later.take_field(" ");
            refuses_pair(group, component, in_effect, one, other)) {
          return fmt::format("--{} and --{} exclude each other", one, other);
        }
      }
    }
  }
  return std::nullopt;
}

std::vector<OptionOrElement> alternatives_to(const OptionOrElement& given) {
  return other_members(alternatives, given.option,
                       [&given](const auto& member) { return member == given; });
}

std::vector<std::string_view> alternative_options(std::string_view option) {
  const auto is_option = [option](const auto& member) { return member.option == option; };
  std::vector<std::string_view> names;
  for (const auto& other : other_members(alternatives, option, is_option))
    names.push_back(other.option);
  return names;
}

std::optional<std::string_view> option_sharing_storage(std::string_view option) {
  const auto others = other_members(
      last_wins, option, [option](const auto& member) { return member.option == option; });
  if (others.empty()) return std::nullopt;
  return others.front().option;
}

}  // namespace spolicy
